"""The server as a site's own search: under a path, in public, and called from other origins."""

import pytest
from helpers import link, page, refusal
from lxml import etree
from web_server import serving, serving_site

FILES = {
    "index.html": page(
        "Ferry",
        link("/times.html", "ferry times") + link("gone.html"),
        '<link rel="stylesheet" href="/s.css">',
    ),
    "times.html": page("Times", "<h2 id=ferry>Ferry</h2><p>The ferry leaves at noon."),
    "old.html": page(head='<meta http-equiv="refresh" content="0; url=times.html">'),
    **{
        f"{version}/{name}.html": page(name, f"The ferry's {name}, as of {version}.")
        for version in ("1.0", "2.0")
        for name in ("fares", "stops", "rules")
    },
    "s.css": "p { color: red }",
}
SITE = "https://site.example"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("on-this-disk")


@pytest.fixture(scope="module")
def whole(folder):
    with serving_site(folder, FILES, "--base-path", "tools/search") as server:
        yield server


@pytest.fixture(scope="module")
def public(whole, folder):
    with serving(folder / "index", "--public", "--allow-origin", "HTTPS://Site.example:443/") as server:
        yield server


def reachable(server, *starts):
    """The answer at every address that the server's pages lead to."""
    answers, waiting = {}, list(starts)
    while waiting:
        if (address := waiting.pop().partition("#")[0]) not in answers:
            answers[address] = answer = server.get(address)
            waiting += answer.headers.get_all("Location", [])
            if answer.headers.get_content_type() == "text/html":
                found = (
                    node.get(name)
                    for name in ("href", "src", "action")
                    for node in answer.html.select(f"[{name}]")
                )
                waiting += [address for address in found if address.startswith("/")]
    return answers


def test_every_address_stays_under_the_base_path(whole):
    answers = reachable(whole, "/tools/search?q=ferry", "/tools/search/site/old.html")
    assert {address for address in answers if not address.startswith("/tools/search")} == set()
    assert {answer.status for answer in answers.values()} == {200, 302}
    assert {"/tools/search/site/s.css", "/tools/search/why?id=times.html&q=ferry"} < set(answers)
    assert whole.get("/tools/search/api/nothing").json == {"error": "not found"}
    assert whole.get("/tools/search/api/openapi.json").json["servers"] == [{"url": "/tools/search"}]


def test_a_public_server_has_search_alone_and_names_no_path_of_the_disk(public, folder):
    api = [f"/api/{name}?q=ferry" for name in ("search", "instant", "suggest", "openapi.json")]
    answers = reachable(public, "/?q=ferry", "/text?id=times.html", *api)
    assert {answer.status for answer in answers.values()} == {200}
    assert [address for address, answer in answers.items() if folder.name.encode() in answer.body] == []
    for path in "/compare", "/why", "/links", "/api/compare", "/api/page", "/api/broken", "/api/sources":
        assert public.get(path, q="ferry", id="times.html").status == 404
    assert public.get("/api/search", q="fares").json["hits"][0]["others"][0]["url"] == "/site/1.0/fares.html"
    assert public.get("/api/search", q="ferry", explain=1).status == 400
    assert public.get("/api/search", q="noon").json["hits"][0]["url"] == "/site/times.html#ferry"
    assert set(answers[api[-1]].json["paths"]) == {"/api/search", "/api/suggest", "/api/instant"}


def test_a_public_server_leads_to_the_site_itself_if_its_address_is_known(tmp_path):
    with serving_site(tmp_path, FILES, "--public", base_url=f"{SITE}/") as server:
        assert server.first_hit("noon") == f"{SITE}/times.html#ferry"


def test_an_allowed_origin_may_read_the_api_and_nothing_else(public):
    def granted(path, origin, method="GET"):
        return public.get(path, {"Origin": origin}, method).headers["Access-Control-Allow-Origin"]

    assert granted("/api/search?q=a", SITE) == granted("/api/search", SITE) == SITE
    assert granted("/api/search?q=a", SITE, "OPTIONS") == SITE
    for origin in "null", "http://site.example", f"{SITE}.other.example":
        assert granted("/api/search?q=a", origin) is None
    assert granted("/?q=a", SITE) is granted("/site/index.html", SITE) is None
    assert public.get("/api/search?q=a").headers["Vary"] == "Origin"


def test_opensearch_gives_the_addresses_that_the_browser_used(whole):
    described = whole.get("/tools/search/").html.select_one("link[rel=search]")["href"]
    answer = whole.get(described, {"X-Forwarded-Host": "site.example", "X-Forwarded-Proto": "https"})
    results, suggestions = etree.fromstring(answer.body).xpath("//@template")
    assert results == f"{SITE}/tools/search/?q={{searchTerms}}"
    query, completions = whole.get(suggestions.removeprefix(SITE).format(searchTerms="fer")).json
    assert (query, "ferry times" in completions) == ("fer", True)


@pytest.mark.parametrize(
    ("option", "value"),
    [("--base-path", f"{SITE}/search"), ("--allow-origin", "null"), ("--allow-origin", f"{SITE}/docs")],
)
def test_a_bad_setting_gets_one_clear_line(option, value):
    assert f"{option} {value} is not" in refusal("serve", option, value)
