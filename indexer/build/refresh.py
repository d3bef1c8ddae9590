"""What a build takes over from the index that is already there."""

from pathlib import Path

from crawler.store.catalog import Catalog, stored_readings
from crawler.base.errors import DamagedIndex, InlinkError
from crawler.store.reading import Reading
from indexer.format.commit import IndexFolder
from indexer.format.manifest import Manifest, NoIndex, read_manifest, verify


def starting_point(path: Path, locations: list[str], replace: bool) -> tuple[list[str], Manifest | None]:
    """The sources to read, and the manifest of the index to refresh, if there is one."""
    if replace and locations:
        return locations, None
    try:
        old = read_manifest(path)
    except NoIndex:
        return locations, None
    recorded = [source["location"] for source in old.sources]
    if locations and set(locations) != set(recorded):
        raise InlinkError(
            f"{path} is the index of {', '.join(recorded)}; add --replace, or give --index another folder"
        )
    return recorded, None if replace else old


def stored_crawl(path: Path, old: Manifest) -> list[Reading]:
    """The last reading of each source; none if the index is damaged, so that all is read again."""
    try:
        verify(path)
    except DamagedIndex:
        return []
    return stored_readings(path / old.file("catalog"))


def count_changes(before: list[Reading], after: list[Reading]) -> dict[str, int]:
    changes = {"added": 0, "changed": 0, "removed": 0}
    for was, now in zip(before, after, strict=True):
        changes["added"] += len(now.records.keys() - was.records.keys())
        changes["removed"] += len(was.records.keys() - now.records.keys())
        changes["changed"] += sum(
            not old.same_as(now.records.get(id, old)) for id, old in was.records.items()
        )
    return changes


def update_catalog(
    folder: IndexFolder, old: Manifest, readings: list[Reading], before: list[Reading]
) -> None:
    """With no content changed, only the stamps are worth storing."""
    for was, now in zip(before, readings, strict=True):
        now.records = {id: was.records[id]._replace(stamp=new.stamp) for id, new in now.records.items()}
    if readings != before:
        catalog = Catalog(readings).write(folder.scratch)
        files = {name: size for name, size in old.files.items() if name != old.file("catalog")}
        folder.commit([catalog], old._replace(files=files | {catalog.name: catalog.stat().st_size}))
