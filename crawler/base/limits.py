"""The largest things that a crawl takes. A page past a limit is skipped and counted."""

MAX_PAGE_BYTES = 32 * 2**20
MAX_PDF_BYTES = 128 * 2**20
MAX_NESTING = 4096
MAX_ATTRIBUTES = 4096
MAX_LINKS = 200_000
MAX_URL_LENGTH = 4096
# Longer link text is cut, not refused: it is a teaser wrapped in a link rather than a name.
MAX_LINK_TEXT = 200
# What parsing one file may cost, and how that grows with the file.
SECONDS, SECONDS_PER_MB = 10, 5
MEMORY_MB, MEMORY_MB_PER_MB = 512, 50

TOO_LARGE = f"larger than {MAX_PAGE_BYTES >> 20} MB ({MAX_PDF_BYTES >> 20} MB for a PDF or MHTML)"
TOO_DEEP = f"nested more than {MAX_NESTING:,} deep"
TOO_MANY_ATTRIBUTES = f"more than {MAX_ATTRIBUTES:,} attributes on one element"
TOO_MANY_LINKS = f"more than {MAX_LINKS:,} links"
URL_TOO_LONG = f"address longer than {MAX_URL_LENGTH:,} characters"
TOO_SLOW = f"took more than {SECONDS} s to parse, plus {SECONDS_PER_MB} s for each MB"
TOO_COSTLY = f"needed more than {MEMORY_MB} MB of memory, plus {MEMORY_MB_PER_MB} times its size"
CRASHED = "crashed the parser, or ran it out of memory"
CUT_SHORT = "cut short"  # the reason of a page that is indexed, but only as far as it goes
