"""Reads the text of a PDF."""

import re
from contextlib import suppress

import pypdfium2

from crawler.base.errors import Refused
from crawler.extract.media import Media

_HYPHENATION = re.compile("[\x02\ufffe]")  # PDFium leaves one where a word was broken at the end of a line


def read_pdf(body: bytes) -> tuple[str, list[str]]:
    """A PDF's title and the text of each of its pages. A broken page or title is left empty."""
    try:
        document = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        raise Refused("damaged or encrypted PDF") from error
    title, pages, size = "", [""] * len(document), 0
    with document:
        for number in range(len(pages)):
            with suppress(pypdfium2.PdfiumError):
                page = document[number]
                pages[number] = _HYPHENATION.sub("", page.get_textpage().get_text_bounded())
                page.close()
            size += len(pages[number])
            Media.TEXT.check_size(size)
        with suppress(UnicodeError):
            title = document.get_metadata_value("Title")
    return title, pages
