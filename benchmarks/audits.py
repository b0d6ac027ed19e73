"""The wall time and peak memory of `dglsize audit`, from an empty run store.

Each argument is a dataset with its options, as one quoted string.
"""

import shlex
import sys
from pathlib import Path

from timing import measure_command, print_header, print_row

if __name__ == "__main__":
    print_header("data", "minutes", "peak memory, GB")
    for arguments in map(shlex.split, sys.argv[1:]):
        name = Path(arguments[0]).name
        seconds, memory = measure_command(["audit", *arguments, "--out", f"build/audits/{name}"])
        print_row([name, f"{seconds / 60:.1f}", f"{memory:.1f}"])
