"""Finding the airings of jingles."""
