"""`inlink eval`, and TREC files."""

import random
from pathlib import Path

import ir_measures
import pytest
from helpers import CORPUS, inlink, inlink_json, page, refusal, write_site
from reference import STEMS, files_of, random_site
from scipy.stats import ttest_rel

from crawler.base.errors import InlinkError
from search.evaluation.trec import read_qrels, read_topics

FLAGS = {
    "text": ["--no-anchors", "--no-pagerank"],
    "anchors": ["--no-pagerank"],
    "pagerank": ["--no-anchors"],
    "both": [],
}


@pytest.mark.parametrize("model", ["bm25f", "tfidf"])
def test_the_figures_agree_with_ir_measures(crawl, model):
    chance = random.Random(0)
    files = files_of(random_site(chance, 25)) | {
        f"tied {number}.html": page("plum", f"n{number}") for number in range(5)
    }
    index = crawl(files).index.folder
    pages = [name.replace(" ", "%20") for name in files] + ["gone.html"]
    Path("topics").write_text("".join(f"q{n}\t{' '.join(chance.sample(STEMS, 2))}\n" for n in range(30)))
    Path("qrels").write_text(
        "".join(
            f"q{n} 0 {name} {chance.randint(0, 3)}\n" for n in range(30) for name in chance.sample(pages, 6)
        )
    )
    result = inlink_json("eval", "topics", "qrels", "--index", index, "--model", model)
    assert result["missing"] == ["gone.html"]

    measures = {
        "mrr_at_10": ir_measures.RR @ 10,
        "success_at_1": ir_measures.Success @ 1,
        "ndcg_at_10": ir_measures.nDCG @ 10,
    }
    qrels, ranks = list(ir_measures.read_trec_qrels("qrels")), {}
    for variant in result["variants"]:
        printed = inlink(
            "search", "--topics", "topics", "--index", index, "--model", model, *FLAGS[variant["name"]]
        ).stdout
        run = list(ir_measures.read_trec_run(printed))
        expected = ir_measures.calc_aggregate(measures.values(), qrels, run)
        assert {name: variant[name] for name in measures} == pytest.approx(
            {name: expected[each] for name, each in measures.items()}
        )
        ranks[variant["name"]] = [
            each.value for each in sorted(ir_measures.iter_calc([ir_measures.RR @ 10], qrels, run))
        ]
    both, pairs = result["variants"][-1], list(zip(ranks["both"], ranks["text"], strict=True))
    assert (both["wins"], both["losses"]) == (sum(a > b for a, b in pairs), sum(a < b for a, b in pairs))
    assert both["p_value"] == pytest.approx(ttest_rel(ranks["both"], ranks["text"]).pvalue)


def test_anchors_help_on_the_corpus(demo_index):
    done = inlink("eval", CORPUS / "topics.tsv", CORPUS / "qrels.txt", "--index", demo_index)
    assert "ferry times" in done.stdout.partition("anchors helped most")[2]
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert done.stderr == ""


def test_what_cannot_be_scored_is_reported(demo_index):
    write_site(
        Path(),
        {"topics": "1\tferry\n2\ttide\n", "qrels": "1 0 index.html 1\n1 0 gone.html 1\n3 0 index.html 1\n"},
    )
    warnings = inlink("eval", "topics", "qrels", "--index", demo_index).stderr.splitlines()
    assert [warning.rpartition(": ")[2] for warning in warnings] == ["gone.html", "2", "3"]
    Path("qrels").write_text("1 0 http://elsewhere.example/ 1")
    assert "no judged page is in the index" in refusal("eval", "topics", "qrels", "--index", demo_index)


@pytest.mark.parametrize(
    "content",
    [
        '1\tcafé, open\n2\t"a b" c\n'.encode(),
        '\ufeffid\tquery\r\n\r\n1\tcafé, open \r\n# note\r\n2\t"a b" c\t\r\n'.encode(),
        '1\tcafé, open\r2\t"""a b"" c"'.encode("utf-16"),
        '"1"\t"café, open"\n"2"\t"""a b"" c"'.encode(),
        '1 café, open\n2   "a b" c\n'.encode("cp1252"),
        'qid,text\n1,"café, open"\n2,"""a b"" c"\n,\n'.encode(),
        '1;café, open;\n2;"""a b"" c";\n'.encode(),
    ],
)
def test_topics_read_alike_however_they_were_saved(content):
    Path("topics").write_bytes(content)
    assert read_topics(Path("topics")) == {"1": "café, open", "2": '"a b" c'}


@pytest.mark.parametrize(
    "content",
    [
        "1 0 a,b.html 2\n1 0 c%20d.html 0\n",
        "query-id\tcorpus-id\tscore\r\n1\ta,b.html\t2\r\n1\tc d.html\t0\r\n",
        '1,Q0,"a,b.html",2.0\n\n1,Q0,c d.html,0\n',
    ],
)
def test_judgements_read_alike_however_they_were_saved(content):
    Path("qrels").write_text(content, newline="")
    assert read_qrels(Path("qrels")) == {"1": {"a,b.html": 2, "c%20d.html": 0}}


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_topics, "1\tone\nno tab here\n", "line 2"),
        (read_topics, "1\tone\n1\ttwo\n", "twice"),
        (read_topics, "\n", "no topics"),
        (read_topics, "ferry times\ntide table\n", "line 1"),
        (read_qrels, "1 0 a.html 1\n1 0 b.html yes\n", "line 2"),
        (read_qrels, "1 0 a.html 1\n1 0 a.html 0\n", "two grades"),
        (read_qrels, "1\tferry times\n", "line 1"),
    ],
)
def test_a_line_that_cannot_be_read_is_named(read, content, message):
    Path("file").write_text(content)
    with pytest.raises(InlinkError, match=message):
        read(Path("file"))


def test_a_run_keeps_its_ids_in_any_locale(tmp_path, monkeypatch):
    inlink("crawl", write_site(tmp_path / "site", {"灯台.html": page("Light", "lantern")}))
    Path("topics").write_text("1\tlantern\n")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert inlink("search", "--topics", "topics", encoding="utf-8").stdout.split()[2] == "灯台.html"
