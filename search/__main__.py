"""`python -m search` is the `inlink` command."""

import sys

from search.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
