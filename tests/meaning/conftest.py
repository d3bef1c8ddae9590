"""These tests use the real default model, from the hub or from its cache."""

import pytest
from helpers import CORPUS
from huggingface_hub.constants import HF_HUB_CACHE

import search
from indexer.format.vectors import DEFAULT_MODEL
from indexer.meaning.finding import obtain
from indexer.meaning.model import files_of


@pytest.fixture(autouse=True)
def one_cache(monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", HF_HUB_CACHE)


@pytest.fixture(scope="session")
def hub_folder():
    return obtain(DEFAULT_MODEL)[0]


@pytest.fixture
def model(tmp_path, hub_folder):
    """The same model as a folder of the test's own."""
    for path in files_of(hub_folder):
        own = tmp_path / "model" / path.relative_to(hub_folder)
        own.parent.mkdir(parents=True, exist_ok=True)
        own.symlink_to(path)
    return tmp_path / "model"


@pytest.fixture(scope="session")
def meant_index(tmp_path_factory):
    index = tmp_path_factory.mktemp("meant") / "index"
    search.build(CORPUS, index, semantic=True)
    return index


@pytest.fixture(scope="session")
def meant(meant_index):
    return search.Engine.open(meant_index)
