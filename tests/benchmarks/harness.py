"""What every benchmark shares: the evaluation sets, timing, memory, and figures beside their targets."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support import CORPUS, ROOT

SETS = Path(os.environ.get("EARMARK_SETS") or Path(tempfile.gettempdir()) / "earmark-sets")
# Nothing is tuned on these.
REPORTING_SEEDS = (101, 102, 103)
EARMARK = [sys.executable, "-m", "earmark"]

os.environ.setdefault("EARMARK_CACHE", str(SETS / "cache"))


def evaluation_set(name, seed, hours=None):
    """The folder of `news`, `panels`, `speakers` or `sounds`, built on first use."""
    parent = SETS / (f"seed{seed}" if hours is None else f"seed{seed}-{hours:g}h")
    if not (parent / name).is_dir():
        if not CORPUS.is_dir():
            sys.exit(f"There is no corpus at {CORPUS}; see docs/benchmarks.md.")
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent) as draft:
            command = [sys.executable, "-m", "tests.benchmarks.make_sets", draft, "--only", name]
            command += ["--seed", str(seed), *([] if hours is None else ["--hours", str(hours)])]
            subprocess.run(command, check=True, cwd=ROOT)
            if not (parent / name).is_dir():
                (Path(draft) / name).rename(parent / name)
    return parent / name


@contextmanager
def empty_cache():
    """A cache of its own for the block, also for the processes that it starts."""
    before = os.environ["EARMARK_CACHE"]
    SETS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SETS) as folder:
        os.environ["EARMARK_CACHE"] = folder
        try:
            yield Path(folder)
        finally:
            os.environ["EARMARK_CACHE"] = before


def use_private_home(folder):
    """Keep the window's preferences, unnamed projects and log away from the user's own."""
    os.environ.update({f"XDG_{name}_HOME": str(Path(folder, name)) for name in ("CONFIG", "DATA", "STATE")})


def forget_results():
    """Drop remembered results but keep the indexes, so that a command does its work again."""
    for path in Path(os.environ["EARMARK_CACHE"]).rglob("*.marks"):
        path.unlink()


def seconds_for(work, repeats=3):
    """The median wall time of `work()`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def own_memory(process=None):
    """Megabytes resident in a process and its helpers, mapped files aside."""
    process, total = process or psutil.Process(), 0
    for each in (process, *process.children()):
        with suppress(psutil.NoSuchProcess):
            memory = each.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total / 1e6


def run_measured(command):
    """Wall seconds and peak `own_memory` of a whole process, which must succeed."""
    start, peak, ended = time.perf_counter(), [0.0], threading.Event()
    with psutil.Popen(
        list(map(str, command)), cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as child:

        def watch():
            while not ended.wait(0.05):
                try:
                    peak[0] = max(peak[0], own_memory(child))
                except psutil.Error:
                    return

        threading.Thread(target=watch).start()
        complaints = child.communicate()[1]
        ended.set()
    if child.returncode:
        raise RuntimeError(f"{command} failed: {complaints.decode(errors='replace')}")
    return time.perf_counter() - start, peak[0]


def report(what, figure, unit="", *, at_most=None, at_least=None):
    """Print one row: the figure and, if it has a target, whether it meets it."""
    row = f"{what:<68} {figure:>9.4g} {unit:<5}"
    if at_most is not None:
        row += f" target <= {at_most:<7g} {'met' if figure <= at_most else 'MISSED'}"
    if at_least is not None:
        row += f" target >= {at_least:<7g} {'met' if figure >= at_least else 'MISSED'}"
    print(row.rstrip(), flush=True)
