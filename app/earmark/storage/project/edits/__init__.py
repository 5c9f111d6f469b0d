"""Edits of a project, each made on a draft."""
