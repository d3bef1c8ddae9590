"""The tiny sources behind the fixture of format 2. To write it, once, as that format is released:

PYTHONPATH=. python tests/support/harbour.py
"""

import shutil
import tempfile
from pathlib import Path

from helpers import ROOT, link, page, pdf, write_site
from warcs import response

import search

FIXTURE = ROOT / "tests" / "fixtures" / "format-2"
FRONT = {
    "times.html#night": "owl boat",
    "old.html": "timetable",
    "fares.pdf": "fares",
    "chart.zip": "chart",
    "gone.html": "buses",
    "2.0/pump.html": "pump",
    "en/welcome.html": "welcome",
    "news/2019/11/05/gale.html": "gale",
    "news/2021/03/20/regatta.html": "regatta",
}
TIMES = (
    "<h1>Times</h1><h2 id=day>By day</h2><table><tr><th>From<th>At<tr><td>Quay<td>noon</table>"
    "<ol><li>Queue<li>Board</ol><pre>pier_limit := 4,096</pre>"
    "<h2 id=night>At night</h2><p>The last ferry leaves at ten.</p><p class=advert>Buy kippers.</p>"
)
SITE = {
    "index.html": page("Harbour", "".join(f"<p>See the {link(*each)}" for each in FRONT.items())),
    "times.html": page("Times", TIMES, '<meta name="description" content="Sailings">'),
    "old.html": page(head='<meta http-equiv="refresh" content="0; url=times.html">'),
    "fares.pdf": pdf("Prices", "Tickets cost a shilling."),
    "chart.zip": b"PK\x03\x04\0",
    "draft.html": page("Draft", "unfinished", '<meta name="robots" content="noindex">'),
    "1.0/pump.html": page("The pump", "<p>Prime the bilge pump with seawater, and work its handle."),
    "2.0/pump.html": page("The pump", "<p>Prime the bilge pump with seawater, and press its switch."),
    **{f"{v}/horn.html": page("The horn", f"<p>Sound horn {v} twice in fog.") for v in ("1.0", "2.0")},
    "en/welcome.html": page("Marina", "<p>The marina has houses for visitors."),
    "de/welcome.html": page("Marina", "<p>Die Marina hat Häuser für Gäste.", lang="de"),
    "ja/welcome.html": page("Marina", "<p>港の北に灯台があります。", lang="ja"),
    "news/2019/11/05/gale.html": page("Gale", "<p>The weather closed the quay."),
    "news/2021/03/20/regatta.html": page("Regatta", "<p>Fine weather brought forty yachts."),
}
NOTES = {
    "README.md": "# Notes\n\nLearn the [[Knots|hitches]]. Take the [packet](https://harbour.example/times.html).",
    "Knots.md": "---\ndate: 2020-06-01\n---\n# Knots\n\n## Bowline\n\nA loop that does not slip.",
}


def _message(path, subject, day, text):
    return response(path, page(subject, f"<p>From: Ann<p>Date: {day} 10:00:00 +0000</p><pre>{text}</pre>"))


MAIL = _message("/1.html", "Hulls", "1 Jun 2020", f"Barnacles again. {link('2.html', 'Reply')}") + _message(
    "/2.html", "Re: Hulls", "2 Jun 2020", "Scrape the barnacles off."
)


def write_index(index, semantic):
    """Its sources are gone afterwards."""
    with tempfile.TemporaryDirectory(prefix="harbour-") as temporary:
        folder = write_site(Path(temporary), {"mail.warc": MAIL})
        options = {"base_url": "https://harbour.example/", "ignore": [".advert"], "teleport": 0.2}
        search.add(write_site(folder / "harbour", SITE), index, **options)
        search.add(write_site(folder / "notes", NOTES), index)
        search.add(folder / "mail.warc", index, name="mail", semantic=semantic)


if __name__ == "__main__":
    shutil.rmtree(FIXTURE, ignore_errors=True)
    write_index(FIXTURE, semantic=True)
