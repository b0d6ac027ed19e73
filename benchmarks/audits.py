"""The wall time and peak memory of `dglsize audit`, from an empty run store.

Each argument is a dataset with its options, as one quoted string.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil


def measure(arguments: list[str], out: Path) -> tuple[float, float]:
    """Seconds, and the peak of the resident memory of all its processes together, in GB."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "dglsize", "audit", *arguments, "--out", str(out)]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, env=os.environ | {"DGLSIZE_HOME": home}, stdout=sys.stderr)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = process, *process.children(recursive=True)
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 1e9


if __name__ == "__main__":
    print("| data | minutes | peak memory, GB |\n|---|---|---|")
    for arguments in map(shlex.split, sys.argv[1:]):
        name = Path(arguments[0]).name
        seconds, memory = measure(arguments, Path("build/audits", name))
        print(f"| {name} | {seconds / 60:.1f} | {memory:.1f} |", flush=True)
