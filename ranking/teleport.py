"""The walker's chance of jumping. It stands apart so that it can be checked without loading SciPy."""

from crawler.base.errors import InlinkError

DEFAULT_TELEPORT = 0.1


def check_teleport(teleport: float) -> None:
    if not 0 < teleport <= 1:
        raise InlinkError(f"--teleport is a probability above 0 and up to 1, not {teleport:g}")
