"""Opening a hit in a ZIM file, a Markdown file, a gzipped page or an MHTML file."""

import base64
import gzip

from helpers import link, page
from web_server import PIXEL, serving, serving_site
from zims import write_zim

import search


def test_a_zim_files_pages_are_shown_with_their_pictures(tmp_path):
    files = {
        "Main": page("Welcome", link("Pharos") + link("Secret")),
        "Sea/Why?": page("Lighthouse", '<img src="../I/a b.gif"><img src="/no.gif">' + link("../Main")),
        "Secret": page("Secret"),
        "I/a b.gif": PIXEL,
        "no.gif": PIXEL,
    }
    zim = write_zim(tmp_path / "a.zim", files, "Main", {"Pharos": "Sea/Why?"})
    search.build(zim, "index", processes=1, exclude=["Secret", "no.gif"])
    with serving("index") as server:
        address = server.first_hit("lighthouse").partition("#")[0]
        shown = server.get(address)
        picture = server.get(shown.html.img["src"])
        assert (picture.body, picture.headers["Content-Type"]) == (PIXEL, "image/gif")
        assert "sandbox" in shown.headers["Content-Security-Policy"]
        assert server.get(shown.html.a["href"]).html.a["href"] == address
        assert {server.get(f"/site/{path}").status for path in ("Secret", "no.gif", "Counter")} == {404}
        zim.unlink()
    with serving("index") as server:
        assert server.get(address).headers["Location"].startswith("/text")


def test_markdown_and_packed_files_are_shown_as_the_pages_that_they_hold(tmp_path):
    archive = gzip.compress(b"\0files")
    files = {
        "a.md": "# Café\n[[Tide tables#Low water]] [packed](b.html) [all](all.tar.gz) ![](dot.gif)",
        "notes/Tide tables.md": "## Low water",
        "b.html.gz": gzip.compress(page("Packed", head='<link rel="stylesheet" href="s.css">').encode()),
        "s.css.gz": gzip.compress(b"p { color: red }"),
        "all.tar.gz": archive,
        "dot.gif": PIXEL,
        "c.mhtml": (
            'Content-Type: multipart/related; boundary="B"\n\n--B\nContent-Type: text/html\n'
            'Content-Location: https://a.example/x/\n\n<title>Saved</title><img src="dot.gif">\n--B\n'
            "Content-Type: image/gif\nContent-Transfer-Encoding: base64\n"
            f"Content-Location: https://a.example/x/dot.gif\n\n{base64.b64encode(PIXEL).decode()}\n--B--\n"
        ),
    }
    with serving_site(tmp_path, files) as server:
        note = server.get("/site/a.md").html
        wiki, packed, download = (anchor["href"] for anchor in note.find_all("a"))
        assert note.h1.text == "Café" and server.get(note.img["src"]).body == PIXEL
        assert wiki == "/site/notes/Tide%20tables.md#low-water"
        style = server.get(server.get(packed).html.link["href"])
        assert (style.body, style.headers["Content-Type"]) == (b"p { color: red }", "text/css")
        assert server.get(download).body == archive
        assert server.get("/site/c.mhtml").html.img["src"].endswith(base64.b64encode(PIXEL).decode())
