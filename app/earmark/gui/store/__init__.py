"""The open project as the window sees it, with a signal for each kind of change."""
