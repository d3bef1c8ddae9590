"""The fitter finds a weight that the judgements call for, and a site that is left out has no say."""

from helpers import page, write_site

from benchmarks import fit, judged


def judged_site(home, answer):
    """Each query has two candidates: one has its word as the title, and the other says it often."""
    files = {}
    for number in range(6):
        files[f"titled{number}.html"] = page(f"w{number}x and more", f"<p>filler{number} text here</p>")
        files[f"wordy{number}.html"] = page("Some other name", f"<p>{f'w{number}x ' * 3}</p>")
    write_site(home / "site", files)
    (home / "topic.topics.tsv").write_text("".join(f"{n}\tw{n}x\n" for n in range(6)))
    (home / "topic.qrels").write_text("".join(f"{n} 0 {answer}{n}.html 1\n" for n in range(6)))


def test_each_site_is_scored_by_what_the_others_teach(tmp_path, monkeypatch):
    monkeypatch.setattr(judged, "WORK", tmp_path / "work")
    for name in "titled", "wordy":
        judged_site(tmp_path / "sites" / name, name)
    sites = judged.judged_sites(tmp_path / "sites", processes=1)
    start = {"title": 4, "whole_name": 0.2, "section": 1}
    alone = [fit.Fit([site], start) for site in sites]
    assert alone[0].weights.title > start["title"] > alone[1].weights.title
    for site, own in zip(sites, alone, strict=True):
        assert site.own_scores(weights=own.weights) == {(site.name, "topic"): 1}
    assert set(fit.Fit(sites, start).left_out().values()) == {0.5}
