"""What a build tells its caller."""

from dataclasses import dataclass, field
from pathlib import Path

from crawler.base.errors import InlinkError
from crawler.store.reading import Reading
from crawler.store.records import Skip
from indexer.read.index import Index

_TRUSTED_NAMED = 20


@dataclass(frozen=True)
class BuildReport:
    pages: int
    links: int  # followed links between pages
    edges: int
    nofollow: int
    merged: int  # redirects and copies that became part of a page
    iterations: int  # of PageRank
    trusted: list[str]  # the first few
    trusted_count: int
    skipped: list[Skip]
    warnings: list[str] = field(default_factory=list)
    changes: dict[str, int] | None = None  # of a refresh: records added, changed and removed
    seconds: float = 0.0
    passages: int | None = None  # distinct ones, if the index is searched by meaning
    embedded: int = 0  # of those, by this build


class IncompleteRefresh(InlinkError):
    """Some sources kept their stored pages, or the model could not be had. `report` tells what was done."""

    def __init__(self, reasons: list[str], report: BuildReport | None) -> None:
        super().__init__(reasons, report)
        self.reasons, self.report = reasons, report

    def __str__(self) -> str:
        return ". ".join(self.reasons)


def build_report(
    path: Path, readings: list[Reading], warnings: list[str], changes: dict[str, int] | None
) -> BuildReport:
    index = Index.open(path)
    skips = [*map(Skip, index.leftovers.skipped_ids, index.leftovers.skip_reasons)]
    return BuildReport(
        **index.manifest.summary,
        merged=len(index.leftovers.alias_pages),
        trusted=[index.ids[page] for page in index.ranks.trusted[:_TRUSTED_NAMED].tolist()],
        trusted_count=len(index.ranks.trusted),
        skipped=sorted(skips + [skip for reading in readings for skip in reading.prefixed_skips()]),
        warnings=warnings,
        changes=changes,
    )
