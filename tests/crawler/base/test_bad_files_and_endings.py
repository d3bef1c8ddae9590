"""One bad file costs only itself, and a build that cannot go on ends promptly."""

import os
import resource
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
from helpers import COMMAND, environment, ids, inlink, inlink_json, link, page, pdf, write_site
from loopback import hub, serving
from sabotage import faulty, sabotage
from waiting import PATIENCE, let_files_settle, until

import search
from crawler.base import limits, workers

GOOD = {f"{name}.html": page(name, "lantern") for name in "az"}


def skips(report):
    return {skip["id"].rpartition("/")[2]: skip["reason"].split(" than")[0] for skip in report["skipped"]}


def capped(limit, value):
    return lambda: resource.setrlimit(limit, (value, value))


def test_whatever_crashes_hangs_or_swells_is_skipped_and_named(tmp_path, monkeypatch):
    sabotage(tmp_path, monkeypatch)
    site = write_site(tmp_path / "site", GOOD | faulty("crash", "loop", "sleep", "swell", "unlucky"))
    done = inlink("crawl", site, "--processes", 1)
    report = inlink_json("crawl")
    assert done.stderr.startswith("Next:") and report["pages"] == 3
    assert skips(report) == {
        "crash.html": limits.CRASHED,
        "loop.html": "took more",
        "sleep.html": "took more",
        "swell.html": "needed more",
    }


def test_a_warc_file_that_crashes_its_reader_counts_as_damaged(tmp_path, monkeypatch):
    sabotage(tmp_path, monkeypatch)
    done = inlink("crawl", write_site(tmp_path / "site", GOOD | {"crash.warc": "WARC/1.1"}))
    assert "Indexed 2 pages" in done.stdout and "crash.warc is cut short or damaged" in done.stderr


def test_a_live_crawl_outlives_a_crash(tmp_path, monkeypatch):
    sabotage(tmp_path, monkeypatch)
    files = faulty("crash") | GOOD
    with serving({"/": hub("Front", *files)} | {f"/{name}": text for name, text in files.items()}) as site:
        report = inlink_json("crawl", site.url, "--delay", 0, "--processes", 2)
    assert (report["pages"], skips(report)) == (3, {"crash.html": limits.CRASHED})


def test_a_tiny_pdf_that_draws_a_hundred_million_lines_costs_only_itself(crawl, monkeypatch):
    def form(number, content):
        resources = f"/Resources<</XObject<</X {number + 1} 0 R>>>>"
        head = f"/Subtype/Form/BBox[0 0 9 9]{resources}/Length {len(content)}"
        return f"{number} 0 obj\n<<{head}>>stream\n{content}\nendstream\nendobj\n".encode()

    forms = b"".join(form(number, "/X Do " * 10) for number in range(10, 18)) + form(18, "0 0 m 9 9 l S")
    costly = pdf(") Tj ET /X Do BT (").replace(b"/Font<<", b"/XObject<</X 10 0 R>>/Font<<")
    monkeypatch.setattr(limits, "MEMORY_MB", 50)
    engine = crawl(
        {"a.html": page("A", link("b.pdf")), "b.pdf": costly.replace(b"trailer", forms + b"trailer")}
    )
    assert engine.report.skipped == [("b.pdf", limits.TOO_COSTLY)]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: b"Warning: headers already sent\n" + data,
        lambda data: data.replace(b"trailer<<", b"9 0 obj<</Title<FEFFD800>>>endobj trailer<</Info 9 0 R"),
        lambda data: data.replace(b"/Kids[4 0 R", b"/Kids[99 0 R"),
    ],
)
def test_a_pdf_that_pdfium_can_read_is_indexed(crawl, spoil):
    engine = crawl({"a.html": page("A", link("b.pdf")), "b.pdf": spoil(pdf("oak", "lantern"))})
    assert ids(engine, "lantern") == ["b.pdf"]


def test_workers_that_start_afresh_build_the_same_index(tmp_path, monkeypatch):
    """So they do on Windows and macOS, and in a program that has threads."""
    site = write_site(tmp_path / "site", GOOD)
    let_files_settle()
    children = set(psutil.Process().children())
    search.build(site, "forked", processes=2)
    monkeypatch.setattr(workers, "can_fork", lambda: False)
    search.build(site, "spawned", processes=2)
    forked, spawned = (
        {file.name for file in (tmp_path / name).glob("*.index")} for name in ("forked", "spawned")
    )
    assert forked == spawned and set(psutil.Process().children()) <= children


def is_loading(process):
    return any("numpy" in area.path for area in process.memory_maps())


def is_parsing(process):
    """If so its worker is stopped, so that a build which waited for it would never end."""
    busy = [worker for worker in process.children() if worker.cpu_times().user > 0.3]
    for worker in busy:
        worker.suspend()
    return busy


@pytest.mark.parametrize(("is_due", "presses"), [(is_loading, 2), (is_parsing, 1), (is_parsing, 2)])
def test_ctrl_c_ends_a_build_promptly_with_one_line(tmp_path, is_due, presses):
    site = write_site(tmp_path / "site", {"a.html": "<para>x<div>y</div>" * 300_000})  # takes many seconds
    with subprocess.Popen(
        [*COMMAND, "crawl", site],
        env=environment(),
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as build:
        until(lambda: is_due(psutil.Process(build.pid)))
        for _ in range(presses):
            os.killpg(build.pid, signal.SIGINT)
            time.sleep(0.002)  # or the two would be one
        try:
            said = build.communicate(timeout=PATIENCE)[1]
        finally:
            with suppress(ProcessLookupError):  # a stopped worker cannot end with its parent
                os.killpg(build.pid, signal.SIGKILL)
    assert (said, build.returncode) == (b"inlink: interrupted\n", 130)


@pytest.mark.parametrize("megabytes", [350])
def test_running_out_of_memory_is_one_line(tmp_path, megabytes):
    site = write_site(
        tmp_path / "site", {"a.html": page("A", " ".join(f"w{n:x}z" for n in range(2 * 10**6)))}
    )
    done = inlink("crawl", site, status=1, preexec_fn=capped(resource.RLIMIT_AS, megabytes * 2**20))
    [line] = done.stderr.splitlines()
    assert "memory" in line


def test_open_files_do_not_grow_with_the_index(tmp_path):
    files = {f"{n}.html": page(str(n), f"<p>lantern<!--{'x' * 2**21}-->") for n in range(24)}
    few = capped(resource.RLIMIT_NOFILE, 20)
    inlink("crawl", write_site(tmp_path / "site", files), "--processes", 1, preexec_fn=few)
    assert len(list(tmp_path.glob("inlink-index/*.shard"))) > 20
    assert "23.html" in inlink("search", "lantern", "--limit", 30, "--json", preexec_fn=few).stdout
