"""Makes the parser of every process that a test starts fail in one way or another, on marked pages."""

from helpers import page, write_site

_SITECUSTOMIZE = """
import os, re, signal, time
from crawler.base import limits
from crawler.extract import conversion
from crawler.sources.warc.archive import Archive

limits.SECONDS, limits.MEMORY_MB, limits.MEMORY_MB_PER_MB = 1, 50, 0

def swell():
    hoard = []
    for _ in range(100):
        hoard.append(b"x" * 2**23)
        time.sleep(0.03)
    time.sleep(99)

def die_once():
    if not os.path.exists("died"):
        open("died", "w").close()
        os.kill(os.getpid(), signal.SIGKILL)

FAULTS = {
    b"crash": os.abort,
    b"loop": lambda: re.match("(a*)*b", "a" * 99),  # in C, holding the interpreter's lock
    b"sleep": lambda: time.sleep(99),
    b"swell": swell,
    b"unlucky": die_once,
}

def decode(body, content_type, sound=conversion.decode):
    if mark := re.search(rb"FAULT (\\w+)", body):
        FAULTS[mark[1]]()
    return sound(body, content_type)

def read(archive, examine, sound=Archive.read):
    return os.abort() if archive.path.stem == "crash" else sound(archive, examine)

conversion.decode, Archive.read = decode, read
"""


def sabotage(folder, monkeypatch):
    hook = write_site(folder / "sabotage", {"sitecustomize.py": _SITECUSTOMIZE})
    monkeypatch.setenv("PYTHONPATH", str(hook))


def faulty(*faults):
    """The page that swells is large, and so is allowed the time to."""
    padding = {"swell": " " * 2**21}
    return {f"{fault}.html": page(fault, f"FAULT {fault} {padding.get(fault, '')}") for fault in faults}
