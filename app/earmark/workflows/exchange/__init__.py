"""Marks in from label files and projects, and out to them."""
