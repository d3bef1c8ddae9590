"""A large build stays within its memory by letting go of the site early."""

import weakref

import pytest
from helpers import CORPUS

import search
from crawler.site.site import Site
from indexer.write import merge, writer


@pytest.mark.parametrize("huge", [0, writer._HUGE])
def test_the_site_is_freed_before_runs_are_merged(demo_index, tmp_path, monkeypatch, huge):
    sites, held, make, add = weakref.WeakSet(), [], Site.__init__, merge.Merger.add
    monkeypatch.setattr(writer, "_HUGE", huge)
    monkeypatch.setattr(Site, "__init__", lambda site, *given: sites.add(site) or make(site, *given))
    monkeypatch.setattr(merge.Merger, "add", lambda *given: held.append(len(sites)) or add(*given))
    search.build(CORPUS, tmp_path / "index", processes=1)
    assert set(held) == {0}
    [built], [usual] = (folder.glob("*.index") for folder in (tmp_path / "index", demo_index))
    assert built.name == usual.name
