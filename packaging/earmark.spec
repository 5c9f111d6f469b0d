# PyInstaller's recipe for Linux, Windows and macOS. Run it through build.py, which makes what it refers to.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

root = Path(SPECPATH).parent
made = root / "build" / "bundle"

analysis = Analysis(
    [root / "packaging" / "frozen_main.py"],
    pathex=[root / "app"],
    # Commands, panels and the public names are all imported by name.
    hiddenimports=collect_submodules("earmark"),
    datas=[(root / "resources", "earmark/resources"), *collect_data_files("chardet")],
    # numba stamps its cache with the source file, and remembered results do likewise.
    module_collection_mode={"earmark": "py"},
    excludes=["tkinter", "pytest", "IPython", "torch", "pandas", "dask", "distributed"],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
)
if Path(sys.base_prefix, "conda-meta").is_dir():
    # Conda's Python needs its own libraries, but Qt may have led PyInstaller to the system's older ones.
    own = {path.name: str(path) for path in Path(sys.base_prefix, "lib").glob("*.so*")}
    analysis.binaries = [(name, own.get(name, source), kind) for name, source, kind in analysis.binaries]
icon = made / "icon.png"
archive = PYZ(analysis.pure)
programs = [EXE(archive, analysis.scripts, exclude_binaries=True, name="earmark", icon=icon)]
if sys.platform != "linux":
    # There a program either has a terminal or has none, so the window gets its own.
    programs.append(EXE(archive, analysis.scripts, exclude_binaries=True, name="earmark-window", icon=icon, console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="earmark")
if sys.platform == "darwin":
    project = {"CFBundleTypeName": "Earmark project", "CFBundleTypeExtensions": ["earmark"], "CFBundleTypeRole": "Editor"}
    BUNDLE(folder, name="Earmark.app", icon=icon, info_plist={"CFBundleExecutable": "earmark-window", "CFBundleDocumentTypes": [project]})
