"""Where the upgrade of an index is kept when the index itself cannot be written."""

import os
from pathlib import Path

from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest

from indexer.format.manifest import Manifest, Versions


def copy_of(folder: Path, manifest: Manifest) -> Path:
    """The copy of this very index, for this version of inlink. Earlier copies lie beside it."""
    place, content = os.fsencode(folder.resolve()), manifest.encode() + repr(Versions()).encode()
    return user_cache_path("inlink") / "upgraded" / xxh3_64_hexdigest(place) / xxh3_64_hexdigest(content)
