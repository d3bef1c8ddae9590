"""Compaction rewrites records from what a shard gives back, so a shard must give back all of one."""

from dataclasses import MISSING, fields, replace

from crawler.base.arrays import digest
from crawler.store.records import Kind, Link, Margin, Record
from crawler.store.shards import Shard, write_shard

_SPECIAL = {"kind": Kind.DOCUMENT, "keys": ["a/b"], "key_digests": [], "margins": [Margin(3, 9, 2**30, 1)]}


def unusual(field):
    if field.name == "links":
        return [Link("a/c", "label", *[1] * (len(Link._fields) - 2))]
    default = "" if field.default is MISSING else field.default
    return default + (field.name if isinstance(default, str) else 1)


def test_every_field_of_a_record_survives_a_shard(tmp_path):
    values = {field.name: unusual(field) for field in fields(Record) if field.name not in _SPECIAL}
    record = Record(**values, **_SPECIAL)
    path = write_shard(tmp_path, [Record("first", Kind.FILE, ["x", "y"]), record])
    assert list(Shard(path).read([1])) == [replace(record, keys=[], key_digests=[digest("a/b")])]
    assert write_shard(tmp_path, Shard(path).read([0, 1])) == path
