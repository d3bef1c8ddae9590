"""Compaction rewrites records from what a shard gives back, so a shard must give back all of one."""

from dataclasses import MISSING, fields, replace

import numpy as np
import pytest

from crawler.base.arrays import digest
from crawler.store.records import Kind, Link, Margin, Record
from crawler.store.shards import SHARDS, Shard, shard_cuts, write_shard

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


@pytest.mark.parametrize("costs", [[], [0], [0, 2**26, 0, 0], [2**14] * 9000, [5, 2**22] * 50])
def test_every_input_goes_into_one_of_a_few_shards(costs):
    cuts = shard_cuts(np.array(costs, np.int64))
    assert [number for cut in cuts for number in range(*cut)] == list(range(len(costs)))
    assert len(cuts) < 2 * SHARDS  # or compaction would join them
