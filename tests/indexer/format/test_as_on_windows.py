"""Windows neither renames, replaces nor removes a file that any process has mapped."""

import subprocess
import sys

import pytest
from helpers import environment

SCENE = """
import os, sys
from pathlib import Path
import psutil, search
from indexer.format.manifest import read_manifest

def refuse(event, arguments):
    if event in ("os.rename", "os.remove"):
        names = [os.path.basename(path) for path in arguments[: 1 + (event == "os.rename")]]
        family = [psutil.Process(), *psutil.Process().children()]
        mapped = {area.path for process in family for area in process.memory_maps()}
        paths = {os.path.abspath(path) for path in arguments[: len(names)]}
        if paths & mapped or (event == "os.remove" and arguments[1] != -1 and names[0] in str(mapped)):
            raise PermissionError(13, "in use", arguments[0])

def build(text, **options):
    Path("site/a.html").write_text(f"<p>{text}")
    search.build("site", "index", processes=1, **options)
    files = {path.name for path in Path("index").iterdir() if path.suffix not in (".read", ".lock", ".mark")}
    return files - {"manifest.json", *read_manifest(Path("index")).files}

os.mkdir("site")
sys.addaudithook(refuse)
assert not build("lantern") and not build("rope")
reader = search.Engine.open("index")
build("rope", replace=True)
assert build("compass") and reader.search("rope").total == 1
reader = reader.refreshed()
assert reader.search("compass").total == 1 and not build("compass")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the processes' memory maps")
def test_builds_leave_mapped_files_alone_and_remove_them_once_they_are_free():
    subprocess.run([sys.executable, "-c", SCENE], env=environment(), check=True, timeout=60)
