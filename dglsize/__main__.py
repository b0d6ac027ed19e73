"""`python -m dglsize`."""

import sys

from dglsize.cli import main

if __name__ == "__main__":
    sys.exit(main())
