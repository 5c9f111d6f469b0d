"""Where the self-contained application starts."""

import os
import sys

import platformdirs

# The application's own folder may be read-only.
os.environ.setdefault("NUMBA_CACHE_DIR", platformdirs.user_cache_dir("earmark-compiled"))
if sys.argv[-1] == "earmark.workflows.batch.helper_main":  # It has started itself, in place of Python.
    from earmark.workflows.batch.helper_main import main
else:
    from earmark.cli import main
main()
