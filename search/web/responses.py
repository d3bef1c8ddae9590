"""Turns data into JSON and HTML responses, with the headers that keep them to this origin."""

import json
from typing import Any

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from crawler.base.wording import and_more, counted
from search.web import addresses, drawing

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_JSON_HEADERS = {**_HEADERS, "Content-Type": "application/json"}

_templates = Environment(
    loader=PackageLoader("search.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(
    and_more=and_more, address=addresses.address, opening=addresses.opening, drawing=drawing
)
_templates.filters.update(counted=counted, grouped="{:,}".format, percent=drawing.percent)


def _fields(result: Any) -> dict[str, Any]:
    """What `to_json` gives, without its deep copy, which would be the largest cost after the search."""
    return {name: getattr(result, name) for name in result.__dataclass_fields__}


_encode = json.JSONEncoder(default=_fields, separators=(",", ":"), check_circular=False).encode


def json_response(content: Any, status: int = 200) -> web.Response:
    return web.Response(body=_encode(content).encode(), status=status, headers=_JSON_HEADERS)


def html_response(template: str, status: int = 200, **values: Any) -> web.Response:
    text = _templates.get_template(template).render({"query": "", **values})
    return web.Response(text=text, status=status, content_type="text/html", headers=_HEADERS)
