"""What is embedded, and when; and what happens if the model cannot be had."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import environment, ids, inlink, inlink_json, link, page, write_site
from spam_sites import prose
from tokenizers import Tokenizer
from waiting import let_files_settle

import search
from indexer.format import manifest
from indexer.meaning.model import SentenceModel
from indexer.meaning.passages import passages_of

SITE = {
    "index.html": page("Home", link("cat.html", "one") + link("gale.html", "two")),
    "cat.html": page("Lost", "<p>Our young cat has run away. Have you seen her?</p>"),
    "gale.html": page("Gale", "<p>The storm tore the roof off the market.</p>"),
}
QUESTION = "missing kitten"


@pytest.fixture
def site(tmp_path):
    return write_site(tmp_path / "site", SITE)


def build(*arguments, **options):
    let_files_settle()
    return search.build(*arguments, processes=1, **options)


def files_of(index):
    """Each is named after its checksum."""
    return {path.name for path in Path(index).iterdir() if path.suffix in (".index", ".vectors")}


def answers(index):
    return ids(search.Engine.open(index), QUESTION)


def test_passages_are_a_pages_own_content(crawl):
    footer = "<p>Every page of this site ends with these very same words about cookies.</p>"
    long = " ".join(f"Sentence {number} has just six words." for number in range(30))
    files = {f"{n}.html": page(f"Diary {n}", f"<p>{prose(n)}</p>{footer}") for n in range(8)}
    files["a.html"] = page(
        "Clocks",
        f"<p>Wind it.</p><p>{link('1.html', 'Only a link')}</p><h2>Oiling</h2><p>{long}</p>{footer}",
        "<meta name=description content='Never shown'>",
    )
    index = crawl(files).index
    first, *rest = (passage.text for passage in passages_of(index, index.page_of("a.html")))
    assert first == "Clocks. Wind it."
    assert len(rest) == 3
    assert " ".join(text.removeprefix("Clocks. Oiling. ") for text in rest) == long


def test_old_editions_and_other_languages_are_not_embedded(crawl, model):
    def edition(version):
        return page("Cats", f"<p>Our young cat has run away from home. {prose(0)} Since {version}.</p>")

    files = {f"{version}/cat.html": edition(version) for version in ("1.0", "2.0", "3.0")}
    files["katze.html"] = page("Katze", "<p>Unsere junge Katze ist weggelaufen.</p>", lang="de")
    engine = crawl(files, semantic=model)
    assert engine.report.passages == 1
    assert ids(engine, QUESTION) == ["3.0/cat.html"]
    assert ids(engine, f"{QUESTION} path:1.0") == ["1.0/cat.html"]


def test_a_site_that_the_model_cannot_read_is_told_so(crawl, model):
    engine = crawl({"a.html": page("Katze", "<p>Sie ist weggelaufen.</p>", lang="de")}, semantic=model)
    [warning] = engine.report.warnings
    assert "1 page in other languages" in warning
    assert engine.search("katze") == engine.search("katze", semantic=False)


def test_a_refresh_embeds_what_changed_and_equals_a_fresh_build(site, model):
    assert build(site, "index", semantic=model).embedded == 3
    write_site(site, {"gale.html": SITE["gale.html"].replace("market", "school"), "new.html": page("New")})
    assert (build(None, "index").embedded, build(None, "index").embedded) == (2, 0)
    assert build(site, "index", replace=True).embedded == 0
    search.build(site, "fresh", semantic=model, processes=2)
    assert files_of("index") == files_of("fresh")


def test_vectors_come_and_go_without_the_source(site):
    build(site, "index")
    plain = files_of("index")
    shutil.rmtree(site)
    assert inlink_json("crawl", "--index", "index", "--semantic")["embedded"] == 3
    assert answers("index") == ["cat.html"]
    inlink("crawl", "--index", "index", "--no-semantic")
    assert files_of("index") == plain


def test_a_source_after_the_option_is_no_model(site):
    assert "by meaning: 3" in inlink("crawl", "--semantic", "site").stdout


def test_adding_and_removing_a_source_keep_the_vectors_whole(site, model):
    build(site, "index", semantic=model)
    other = write_site(Path("other"), {"a.html": page("Soup", "<p>Boil the leeks with salt.</p>")})
    assert search.add(other, "index", processes=1).embedded == 1
    assert ids(search.Engine.open("index"), "vegetable broth recipe") == ["other/a.html"]
    shutil.rmtree(model)  # which a removal does not need
    assert search.remove("other", "index").passages == 3


def test_an_upgrade_keeps_the_vectors(site, model):
    build(site, "index", semantic=model)
    path = Path("index", manifest.MANIFEST)
    content = {key: value for key, value in json.loads(path.read_bytes()).items() if key != "checksum"}
    path.write_bytes(manifest._sealed(content | {"stemmer": "0"}))
    assert answers("index") == ["cat.html"]


# The worker is a fork, so it has the hook too.
DIE_AFTER_A_BATCH = """
import glob, os, sys, search
def die(event, _):
    if event == "os.rename" and glob.glob("index/batches/*.vectors"):
        os.killpg(0, 9)
sys.addaudithook(die)
search.build("site", "index", semantic=sys.argv[1], processes=1)
"""


def test_a_killed_build_answers_by_words_and_resumes(site, model):
    write_site(site, {f"{n}.html": page(f"Note {n}", f"<p>Number {n}.</p>") for n in range(300)})
    command = [sys.executable, "-c", DIE_AFTER_A_BATCH, model]
    assert subprocess.run(command, env=environment(), start_new_session=True).returncode == -9
    results = search.Engine.open("index").search("storm")
    assert (results.hits[0].id, "not all embedded" in results.warning) == ("gale.html", True)
    report = build(None, "index")
    assert 0 < report.embedded <= report.passages - 128
    search.build(site, "fresh", semantic=model, processes=2)
    assert files_of("index") == files_of("fresh")
    assert not Path("index/batches").exists()


def test_damaged_vectors_are_made_again(site, model):
    build(site, "index", semantic=model)
    [file] = Path("index").glob("*.vectors")
    whole = file.read_bytes()
    file.write_bytes(b"\xff" * 64 + whole[64:])
    assert build(None, "index").embedded == 3
    assert file.read_bytes() == whole


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("onnx/model_quantized.onnx", None, "no .onnx file"),
        ("onnx/model_quantized.onnx", "junk", "Protobuf"),
        ("tokenizer.json", None, "no tokenizer.json"),
        ("1_Pooling/config.json", '{"pooling_mode_weightedmean_tokens": true}', "weightedmean"),
        ("modules.json", '[{"type": "sentence_transformers.models.Dense"}]', "dense layer"),
    ],
)
def test_a_bad_model_leaves_the_words(site, model, name, content, reason):
    (model / name).unlink(missing_ok=True)
    write_site(model, {name: content} if content else {})
    with pytest.raises(search.InlinkError, match=f"^the words are indexed, but the model .*{reason}[^\n]*$"):
        build(site, "index", semantic=model)
    results = search.Engine.open("index").search("storm")
    assert (results.total, results.warning) == (1, None)


def test_a_model_that_cannot_be_had_does_not_cost_the_index_its_own(site, model, monkeypatch):
    build(site, "index", semantic=model)
    write_site(site, {"new.html": page("New")})
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    [line] = inlink(
        "crawl", "site", "--index", "index", "--semantic", "no/such", status=1
    ).stderr.splitlines()
    assert "no/such" in line and "hub" in line
    assert answers("index") == ["cat.html"]


def test_a_changed_or_missing_model_leaves_the_words_until_it_is_mended(site, model):
    build(site, "index", semantic=model)
    write_site(model, {"sentence_bert_config.json": '{"max_seq_length": 64}'})
    done = inlink("search", "--index", "index", stdin="storm\nroof\n")
    [line] = done.stderr.splitlines()
    assert "has changed" in line and "inlink crawl --semantic" in line and "gale.html" in done.stdout
    assert build(None, "index", semantic=True).embedded == 3
    assert answers("index") == ["cat.html"]
    shutil.rmtree(model)
    warning = search.Engine.open("index").search("storm").warning
    assert "missing" in warning and str(model) not in warning


def test_without_the_extra_the_words_answer(site, model, monkeypatch):
    build(site, "index", semantic=model)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    results = search.Engine.open("index").search("storm")
    assert (results.total, "inlink[semantic]" in results.warning) == (1, True)
    with pytest.raises(search.InlinkError, match=r"the words are indexed.*inlink\[semantic\]"):
        build(site, "other", semantic=True)


def test_a_models_own_files_set_its_pooling_length_and_prompts(model, hub_folder):
    import onnxruntime  # only now that inlink has switched its telemetry off

    settings = {
        "1_Pooling/config.json": {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False},
        "sentence_bert_config.json": {"max_seq_length": 6},
        "config_sentence_transformers.json": {"prompts": {"query": "find "}},
    }
    write_site(model, {name: json.dumps(content) for name, content in settings.items()})
    tokenizer = Tokenizer.from_file(hub_folder / "tokenizer.json").compile()
    tokens = np.array([tokenizer.encode("find the red boat", padding=None).ids])
    inputs = {"input_ids": tokens, "attention_mask": tokens * 0 + 1, "token_type_ids": tokens * 0}
    first = onnxruntime.InferenceSession(model / "onnx/model_quantized.onnx").run(None, inputs)[0][0, 0]
    found = SentenceModel(model).query("the red boat at the end of the pier")
    assert found == pytest.approx(first / np.linalg.norm(first), abs=1e-5)


def test_a_models_card_says_which_languages_it_reads(crawl, model):
    write_site(model, {"README.md": "---\nlanguage:\n- de\n- fr\n---\n"})
    files = SITE | {"katze.html": page("Katze", "<p>Sie ist weggelaufen.</p>", lang="de")}
    assert crawl(files, semantic=model).report.passages == 1
