"""What the tests share: tiny sites, and ways to run inlink."""

import json
import os
import subprocess
import sys
from pathlib import Path

import zstandard

from crawler.base.arrayfile import ArrayFile
from crawler.base.textstore import BLOCK, TextStore

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "corpus"
COMMAND = [sys.executable, "-m", "search"]


def page(title="", body="", head="", lang="en"):
    language = f' lang="{lang}"' if lang else ""
    start = f"<!DOCTYPE html>\n<html{language}><head><title>{title}</title>{head}</head>"
    return f"{start}\n<body>{body}</body></html>"


def link(href, text="link"):
    return f'<a href="{href}">{text}</a> '


def write_site(folder, files):
    """A file's content is text, bytes, or a Path that it is a symlink to."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def ids(engine, query, **options):
    """The ids of all hits, best first."""
    return [hit.id for hit in engine.search(query, **{"limit": 1000, "snippets": False, **options}).hits]


def edges(engine):
    """The link graph, as (source id, target id)."""
    index = engine.index
    bounds, targets = index.edges.page_edges.tolist(), index.edges.target.tolist()
    return {
        (index.ids[n], index.ids[target])
        for n in range(index.size)
        for target in targets[bounds[n] : bounds[n + 1]]
    }


def stored_text(index):
    """All the text that lies in an index folder's files, whether or not a search can reach it."""
    pieces = []
    for path in Path(index).rglob("*"):
        if path.suffix in (".index", ".catalog", ".shard"):
            file = ArrayFile(path)
            for name in file.names:
                data = file[name].tobytes()
                if f"{name}.dictionary" in file.names:
                    data = TextStore(file, name).read(0, BLOCK * (len(file[f"{name}.starts"]) - 1)).encode()
                elif data.startswith(zstandard.FRAME_HEADER):  # a dictionary, or a text store of format 1
                    data = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).readall()
                pieces.append(data)
        elif path.is_file():
            pieces.append(path.read_bytes())
    return b"".join(pieces).decode(errors="replace")


def environment():
    paths = [str(ROOT), os.environ.get("PYTHONPATH")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths))}


def inlink(*arguments, stdin="", status=0, **options):
    """Run the command as a process. No outcome may be a traceback."""
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, timeout=120, env=environment(), **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def inlink_json(command, *arguments):
    return json.loads(inlink(command, "--json", *arguments).stdout)


def refusal(*arguments, status=1, **options):
    """The one line with which the command turns these arguments down."""
    done = inlink(*arguments, status=status, **options)
    assert done.stdout == ""
    [line] = done.stderr.splitlines()
    return line


def pdf(*texts):
    """A PDF with one line of text on each page."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(texts)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(texts)}>>"]
    objects.append("<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>")
    for text in texts:
        stream = f"BT /F 12 Tf 20 50 Td ({text}) Tj ET"
        fonts = "/Resources<</Font<</F 3 0 R>>>>"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 100]{fonts}/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
