import itertools
import sys

import pytest
from helpers import CORPUS, write_site
from hypothesis import HealthCheck, settings

import search
from crawler.base import workers

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees or touches the user's own index, cache or history."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("INLINK_INDEX", raising=False)
    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(autouse=True)
def forking(monkeypatch):
    """Workers inherit a test's patches, whatever idle threads the tests before it have left behind."""
    monkeypatch.setattr(workers, "can_fork", lambda: sys.platform == "linux")


@pytest.fixture
def crawl(tmp_path):
    """Write these files as a site, index it, and return an engine with the build's `report` on it."""
    numbers = itertools.count()

    def crawl(files, **options):
        folder = tmp_path / f"crawl-{next(numbers)}"
        write_site(folder / "site", files)
        report = search.build(folder / "site", folder / "index", processes=1, **options)
        engine = search.Engine.open(folder / "index")
        engine.report = report
        return engine

    return crawl


@pytest.fixture(scope="session")
def demo_index(tmp_path_factory):
    index = tmp_path_factory.mktemp("demo") / "index"
    search.build(CORPUS, index, processes=1)
    return index
