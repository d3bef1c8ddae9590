"""The JSON API, and the server as a command."""

import json
import shutil
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from helpers import inlink, inlink_json, page, refusal, write_site
from waiting import until
from web_server import serving, serving_site

import search

STAR = "bwl.example/index.html"


@pytest.fixture(scope="module")
def demo(demo_index):
    with serving(demo_index, "--allow-host", "search.example") as server:
        yield server


@pytest.mark.parametrize(
    ("command", "query", "parameters", "options"),
    [
        ("search", "Brightwater", {}, []),
        ("search", "lighthuose", {"explain": "true", "limit": 3}, ["--explain", "--limit", 3]),
        ("search", "tide", {"anchors": 0, "pagerank": "false"}, ["--no-anchors", "--no-pagerank"]),
        ("search", "storm", {"all": 1, "sort": "date"}, ["--all", "--sort", "date"]),
        ("compare", "herring", {"without": "pagerank"}, ["--without", "pagerank"]),
        ("compare", "Brightwater", {"model": "tfidf"}, ["--model", "tfidf"]),
    ],
)
def test_the_api_answers_as_the_command_does(demo, demo_index, command, query, parameters, options):
    answer = demo.get(f"/api/{command}", q=query, **parameters).json
    assert answer == inlink_json(command, "--index", demo_index, *options, query)


def test_an_offset_goes_on_where_the_list_left_off(demo):
    whole = demo.get("/api/search", q="harbour", limit=6).json["hits"]
    assert demo.get("/api/search", q="harbour", limit=3, offset=3).json["hits"] == whole[3:] != []


def test_broken_links_are_those_of_the_command(demo, demo_index):
    whole = json.loads(inlink("graph", "--broken", "--json", "--index", demo_index, status=1).stdout)
    assert demo.get("/api/broken", offset=1, limit=1).json == whole | {"links": [whole["links"][1]]}


def test_suggestions_finish_a_word(demo):
    assert demo.get("/api/suggest", q="brightw").json["suggestions"][0] == "Brightwater"


def test_a_page_comes_with_its_text_anchors_and_neighbours(demo):
    found = demo.get("/api/page", id=STAR, limit=2).json
    assert found["anchors"][0]["text"] == "Brightwater"
    assert len(found["linked_from"]) == 2 < found["in_degree"]
    assert "See you safely home." in found["sections"][-1]["blocks"]
    assert demo.get(found["open"]).status == 200


def test_addresses_outlive_a_second_source(tmp_path):
    for name in "ropes", "boats":
        files = {"index.html": page(name), f"{name}.html": page(f"All {name}")}
        search.add(write_site(tmp_path / name, files), tmp_path / "index", processes=1)
    with serving(tmp_path / "index") as server:
        assert server.get("/api/sources").json == inlink_json("sources", "--index", tmp_path / "index")
        assert server.get("/api/page", id="ropes.html").json["id"] == "ropes/ropes.html"
        assert (
            "boats/index.html or ropes/index.html" in server.get("/api/page", id="index.html").json["error"]
        )
        assert server.get("/site/ropes.html").headers["Location"] == "/site/ropes/ropes.html"


def test_stored_text_keeps_its_structure_and_comes_by_section(tmp_path):
    steps = "<ol><li>Moor<ul><li>fore</li></ul></li></ol><pre>a &lt;b&gt;\n  c</pre>"
    times = "<table><tr><td>Port</td><td>High</td></tr><tr><td>Holm</td><td>six</td></tr></table>"
    files = {"a.html": page("A", f"<h2 id=steps>Steps</h2>{steps}<h2 id=times>Times</h2>{times}")}
    with serving_site(tmp_path, files) as server:
        html = server.get("/text", id="a.html").html
        assert html.select_one("#steps ol > li > ul > li").text.strip() == "fore"
        assert html.select_one("#steps pre").text == "a <b>\n  c"
        assert [cell.text.strip() for cell in html.select("#times td")] == ["Port", "High", "Holm", "six"]
        found = server.get("/api/page", id="a.html", section="times").json
        assert [section["heading"] for section in found["sections"]] == ["Times"]
        assert found["markdown"] == "## Times\n\n| Port | High |\n| --- | --- |\n| Holm | six |\n"
        assert "it has #steps" in server.get("/api/page", id="a.html", section="x").json["error"]


@pytest.mark.parametrize(
    ("path", "status", "named"),
    [
        ("/api/search", 400, "q is missing"),
        ("/api/search?q=a&limit=101", 400, "limit"),
        ("/api/search?q=a&limit=-1", 400, "limit"),
        ("/api/search?q=a&limit=" + "9" * 5000, 400, "limit"),
        ("/api/search?q=a&offset=1e3", 400, "offset"),
        ("/api/search?q=a&anchors=perhaps", 400, "anchors"),
        ("/api/compare?q=a&model=magic", 400, "bm25f"),
        ("/api/suggest?q=" + "a" * 9000, 400, "too long"),
        ("/api/page?id=nowhere.html", 404, "nowhere.html"),
        ("/api/nothing", 404, "not found"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mistake_is_named_in_json(demo, path, status, named):
    answer = demo.get(path)
    assert answer.status == status
    assert named in answer.json["error"]


def test_nothing_can_be_posted(demo):
    answer = demo.get("/api/search?q=a", method="POST")
    assert (answer.status, answer.headers["Allow"]) == (405, "GET,HEAD")
    assert answer.json == {"error": "method not allowed"}


@pytest.mark.parametrize(
    "query",
    ["", "%20", "%22", "%00", "%ff%fe", "%ed%a0%80", "*", "-a", "%E6%B8%AF" * 2000],
    ids=lambda q: q[:12],
)
def test_any_query_gets_an_answer(demo, query):
    for path in "/api/search", "/api/suggest", "/api/compare", "/", "/compare", "/links":
        assert demo.get(f"{path}?q={query}").status == 200, path


def test_the_description_fits_the_answers(demo):
    described = demo.get("/api/openapi.json").json
    assert set(described["paths"]) == {
        f"/api/{name}" for name in "search suggest instant broken compare page sources".split()
    }
    for path, operation in described["paths"].items():
        parameters = {
            given["name"]: given["schema"].get("maximum", given["schema"].get("default", STAR))
            for given in operation["get"]["parameters"]
        }
        schema = operation["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        fields = described["components"]["schemas"][schema["$ref"].rpartition("/")[2]]["properties"]
        assert set(demo.get(path, **parameters).json) == set(fields)


@pytest.mark.parametrize("path", ["/", "/api/search?q=a", f"/site/{STAR}", "/static/page.js"])
def test_only_known_host_names_are_answered(demo, path):
    for host in "localhost:1", "LOCALHOST", "[::1]:8000", "search.example":
        assert demo.get(path, {"Host": host}).status == 200
    for host in "other.example", "localhost.other.example:80", "127.0.0.1.other.example", "":
        assert demo.get(path, {"Host": host}).status == 403


def test_other_origins_are_granted_nothing(demo):
    headers = demo.get("/api/search?q=a", {"Origin": "null"}).headers
    assert "Access-Control-Allow-Origin" not in headers
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"


def test_a_rebuilt_index_is_picked_up_without_a_failed_request(tmp_path):
    finished = threading.Event()

    def keep_searching(server):
        statuses = {server.get("/api/search", q="ferry").status}
        while not finished.is_set():
            statuses.add(server.get("/api/search", q="ferry").status)
        return statuses

    with serving_site(tmp_path, {"0.html": page("Ferry 0")}) as server, ThreadPoolExecutor() as threads:
        searching = threads.submit(keep_searching, server)
        try:
            for number in 1, 2:
                write_site(tmp_path / "site", {f"{number}.html": page(f"Ferry {number}")})
                search.build(tmp_path / "site", tmp_path / "index", processes=1, replace=True)
                assert server.get("/api/search", q="ferry").json["total"] == number + 1
                assert server.get(f"/site/{number}.html").status == 200
            shutil.rmtree(tmp_path / "index")
            assert server.get("/api/search", q="ferry").json["total"] == 3
        finally:
            finished.set()
        assert searching.result() == {200}


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's memory map")
def test_an_old_index_is_let_go(tmp_path):
    with serving_site(tmp_path, {"a.html": page("Ferry")}) as server:
        for number in 1, 2:
            for path in "/?q=ferry", "/links", "/site/a.html", "/site/none.html", "/api/page?id=none":
                server.get(path)
            write_site(tmp_path / "site", {f"{number}.html": page(f"Ferry {number}")})
            search.build(tmp_path / "site", tmp_path / "index", processes=1)
        assert server.get("/api/search", q="ferry").json["total"] == 3
        until(lambda: sum(".index" in area.path for area in psutil.Process(server.pid).memory_maps()) == 1)


def test_a_port_in_use_gets_one_clear_line(demo_index):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} is in use" in refusal("serve", "--index", demo_index, "--port", port)


def test_other_mistakes_get_one_line_too(demo_index):
    assert "no index" in refusal("serve")
    assert "not a port" in refusal("serve", "--port", 70000, status=2)
    assert "--host is empty" in refusal("serve", "--index", demo_index, "--host", "")
