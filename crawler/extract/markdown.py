"""Turns Markdown into the HTML page that GitHub, or a notebook of linked notes, would show."""

import re
import tomllib
import unicodedata
from collections import Counter
from html import escape, unescape
from typing import Any
from urllib.parse import quote, unquote

import pyromark
import yaml
from pyromark import Options

from crawler import urls

_SYNTAX = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_GFM
)
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n((?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_PLAIN_FIELD = re.compile(r"""^(\w+)[ \t]*[:=][ \t]*["']?(.*?)["']?$""", re.MULTILINE)
# A page's `<meta>` names, each with the fields of front matter that mean the same.
_META_FIELDS = {
    "description": ("description", "summary"),
    "keywords": ("keywords", "tags", "aliases"),
    "date": ("date", "published", "created"),
    "robots": ("robots",),
}
_HEADING = re.compile(r"<h([1-6])((?: [^<>]*)?)>(.{0,2000}?)(?:\s*\{#([\w.:-]+)\})?</h\1>", re.DOTALL)
_OPENING_TITLE = re.compile(r"<h([1-6])[ >]")
_TAG = re.compile(r"<[^<>]*>")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|\n]+?)\\?(?:\|[^\[\]\n]*)?\]\](?!\()")
_CALLOUT = re.compile(r"(?<=<blockquote>\n<p>)\[![\w-]+\][+-]?")  # says how to draw the quotation
_HREF = re.compile(r'(?<=<a href=")[^"]*')
_ATTACHMENT = re.compile(r"\.(?:pdf|html?|txt|png|jpe?g|gif|svg|webp|mp[34])$", re.IGNORECASE)


def to_html(text: str, path: str) -> str:
    """The page for the file at this path."""
    fields, text = _split_front_matter(text.replace("\r\n", "\n").replace("\r", "\n"))
    wiki_names = set(_WIKI_LINK.findall(text))
    body = pyromark.html(text, options=_SYNTAX | Options.ENABLE_WIKILINKS if wiki_names else _SYNTAX)
    body = _CALLOUT.sub("", body)
    if wiki_names:
        body = _HREF.sub(lambda href: _wiki_href(href[0], wiki_names), body)
    has_heading = (first := _OPENING_TITLE.search(body)) and first[1] == "1"
    title = _field(fields, "title") or ("" if has_heading else urls.note_name(path))
    body = _with_heading_ids(body)
    if title and not has_heading:  # as site generators and notebooks show it
        body = f"<h1>{escape(title)}</h1>{body}"
    head = "".join(
        f'<meta name="{name}" content="{escape(value)}">'
        for name, synonyms in _META_FIELDS.items()
        if (value := _field(fields, *synonyms))
    )
    language = escape(_field(fields, "lang", "language"))
    return (
        f'<!DOCTYPE html><html lang="{language}"><head><title>{escape(title)}</title>{head}</head>'
        f"<body><main>{body}</main></body></html>"
    )


def heading_id(text: str) -> str:
    """As GitHub makes it: in lower case, with hyphens for spaces, and without other punctuation."""
    kept = (char for char in text.strip().lower() if char in " -_" or unicodedata.category(char)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def _with_heading_ids(body: str) -> str:
    seen: Counter[str] = Counter()

    def with_id(heading: re.Match[str]) -> str:
        level, attributes, content, own = heading.groups()
        if " id=" in attributes:
            return heading[0]
        name = own or heading_id(unescape(_TAG.sub("", content)))
        seen[name] += 1
        suffix = f"-{seen[name] - 1}" if seen[name] > 1 else ""
        return f'<h{level}{attributes} id="{name}{suffix}">{content}</h{level}>'

    return _HEADING.sub(with_id, body)


def _wiki_href(href: str, wiki_names: set[str]) -> str:
    written = unquote(unescape(href)).removesuffix("\\")
    name, mark, heading = written.partition("#")
    if written not in wiki_names or _ATTACHMENT.search(name) or "://" in name:
        return href
    return quote(name and urls.wiki_name(name)) + mark + quote(heading_id(heading.rpartition("#")[2]))


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        fields = tomllib.loads(found[2]) if found[1] == "+++" else yaml.load(found[2], yaml.CBaseLoader) or {}
    except (tomllib.TOMLDecodeError, yaml.YAMLError):  # most often a title with a colon and no quotes
        fields = dict(_PLAIN_FIELD.findall(found[2])) or None
    if not isinstance(fields, dict):  # it is text between two rules
        return {}, text
    return {name.lower(): value for name, value in fields.items()}, text[found.end() :]


def _field(fields: dict[str, Any], *names: str) -> str:
    """The first of these fields that is set; or, of lists, all their items."""
    values = [fields[name] for name in names if fields.get(name) and not isinstance(fields[name], dict)]
    items = [item for value in values if isinstance(value, list) for item in value if isinstance(item, str)]
    return ", ".join(items) or next((str(value) for value in values if not isinstance(value, list)), "")
