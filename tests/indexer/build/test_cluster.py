"""One process, several, and a real Dask cluster all build the same index."""

import json
import random
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from helpers import CORPUS, environment, inlink, refusal, write_site
from reference import files_of, random_site
from sabotage import faulty, sabotage
from waiting import PATIENCE, let_files_settle, reserved_port

import search
from benchmarks.generate import generate
from crawler.base.limits import CRASHED
from indexer.build import cluster


@contextmanager
def dask(*arguments, **variables):
    command = [
        sys.executable,
        "-m",
        "dask",
        *arguments,
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    with subprocess.Popen(command, env=environment() | variables, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def running_cluster(*worker_variables):
    """The scheduler's address, and the workers' processes."""
    from distributed import Client

    with reserved_port() as port, ExitStack() as stack:
        address = f"tcp://127.0.0.1:{port}"
        stack.enter_context(dask("scheduler", "--port", str(port)))
        workers = [
            stack.enter_context(dask("worker", address, "--nthreads", "1", "--no-nanny", **each))
            for each in worker_variables
        ]
        with Client(address, timeout=PATIENCE) as client:
            client.wait_for_workers(len(workers), timeout=PATIENCE)
        yield address, workers


def index_data(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_every_way_of_building_gives_the_same_bytes(tmp_path):
    generate(tmp_path / "archive", 700)
    sources = [
        write_site(tmp_path / "site", files_of(random_site(random.Random(0), 400))),
        tmp_path / "archive",
    ]
    let_files_settle()
    search.build(sources, "one", processes=1)
    expected = index_data("one")
    assert len(json.loads(expected["manifest.json"])["files"]) > 6  # enough shards to share out
    search.build(sources, "several", processes=3)
    assert index_data("several") == expected

    with running_cluster({}, {}) as (address, workers):
        inlink("crawl", *sources, "--index", "cluster", "--scheduler", address)
        assert index_data("cluster") == expected

        search.build(CORPUS, "meant", semantic=True, processes=1)
        search.build(CORPUS, "meant-apart", semantic=True, scheduler=address)
        assert index_data("meant-apart") == index_data("meant")

        def kill_midway(stage, done, total):
            if stage == "reading" and done:
                workers[0].kill()

        search.build(sources, "bereaved", scheduler=address, progress=kill_midway)
        assert workers[0].wait(PATIENCE)
        assert index_data("bereaved") == expected


def test_a_bad_file_costs_a_cluster_no_worker(tmp_path, monkeypatch):
    sabotage(tmp_path, monkeypatch)
    site = write_site(tmp_path / "site", {"a.html": "<p>oak"} | faulty("crash"))
    with running_cluster({}) as (address, [worker]):
        report = search.build(site, "index", scheduler=address)
        assert (report.pages, report.skipped, worker.poll()) == (1, [("crash.html", CRASHED)], None)


@pytest.mark.parametrize(
    ("flaw", "message"),
    [
        ("import crawler.base.version; crawler.base.version.__version__ = '0.0.0'", "has inlink 0.0.0"),
        ("import os; os.access = lambda path, mode: 'scratch' not in str(path)", "shared storage"),
    ],
)
def test_an_unfit_worker_is_named_before_work_starts(tmp_path, flaw, message):
    site = write_site(tmp_path / "site", {"a.html": "<p>oak"})
    script = write_site(tmp_path, {"flaw.py": flaw}) / "flaw.py"
    with running_cluster({"DASK_DISTRIBUTED__WORKER__PRELOAD": json.dumps([str(script)])}) as (address, _):
        assert message in refusal("crawl", site, "--scheduler", address)
    assert not Path("inlink-index").exists()


def test_an_unreachable_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.5)
    with reserved_port() as port, pytest.raises(search.InlinkError, match="no Dask scheduler answers"):
        search.build(tmp_path, "index", scheduler=f"tcp://127.0.0.1:{port}")
