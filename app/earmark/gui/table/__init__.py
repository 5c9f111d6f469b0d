"""The table of marks that every panel embeds."""
