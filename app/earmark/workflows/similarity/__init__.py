"""Similarity matrices, and rankings by likeness."""
