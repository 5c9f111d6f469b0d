"""The project file: recordings' references, tiers, marks, jingles and the view, in one SQLite database."""

from earmark.storage.project.contents import Entry, Filter
from earmark.storage.project.database import SUFFIX, ProjectError, is_project
from earmark.storage.project.edits.rerun import Rule
from earmark.storage.project.project import Project

__all__ = ["SUFFIX", "Entry", "Filter", "Project", "ProjectError", "Rule", "is_project"]
