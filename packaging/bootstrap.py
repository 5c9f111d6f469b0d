"""Sets Earmark up in .venv, with nothing but Python, and then opens the demo or runs the tests.

python3 packaging/bootstrap.py demo
python3 packaging/bootstrap.py test [PYTEST ARGUMENTS]
"""

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# What Qt and PortAudio load, and the Debian or Ubuntu package that has it.
LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libportaudio.so.2": "libportaudio2",
}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages() -> None:
    if sys.platform != "linux":
        return
    missing = [package for library, package in LIBRARIES.items() if not loads(library)]
    if not importlib.util.find_spec("ensurepip"):
        missing.append(f"python3.{sys.version_info.minor}-venv")
    if not missing:
        return
    if not shutil.which("apt-get"):
        say(f"The window and playback need what Debian calls: {' '.join(missing)}")
        return
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    steps = [["apt-get", "update", "-q"], ["apt-get", "install", "-qy", "--no-install-recommends", *missing]]
    if not sudo or shutil.which("sudo"):
        say(f"Installing system packages: {' '.join(missing)}")
        # With nobody there to type a password, sudo must not wait for one.
        prefix = [*sudo, "-n"] if sudo and not sys.stdin.isatty() else sudo
        quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        if [subprocess.call([*prefix, *step], env=quiet) for step in steps][-1] == 0:
            return
    line = " && ".join(" ".join([*sudo, *step]) for step in steps)
    say(f"The window and playback need system packages that could not be installed. Run:\n\n    {line}\n")


def install_earmark(target: str) -> None:
    stamp = (
        VENV
        / f"installed-{hashlib.sha256(target.encode() + (ROOT / 'pyproject.toml').read_bytes()).hexdigest()}"
    )
    if stamp.exists():
        return
    say(f"Installing Earmark in {VENV}. This takes a few minutes, once.")
    if not (PYTHON.exists() and list(VENV.glob("*/pip*"))):
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--editable", target], cwd=ROOT, check=True)
    stamp.touch()


def main() -> int:
    action, *arguments = sys.argv[1:] or ["demo"]
    if action not in ("demo", "test"):
        say(__doc__)
        return 2
    if not (3, 11) <= sys.version_info[:2] <= (3, 13):
        say(f"Earmark needs Python 3.11, 3.12 or 3.13, and this is {sys.version.split()[0]}.")
        return 1
    install_system_packages()
    try:
        install_earmark(".[test]" if action == "test" else ".")
    except subprocess.CalledProcessError:
        say("The set-up failed; the cause is above.")
        return 1
    if action == "test":
        return subprocess.call(
            [PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments], cwd=ROOT
        )
    return subprocess.call([PYTHON, "-m", "earmark", "--demo", *arguments])


if __name__ == "__main__":
    sys.exit(main())
