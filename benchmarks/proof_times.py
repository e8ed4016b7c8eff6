"""The CPU time of a proof.

python benchmarks/proof_times.py             # the attempts in tests/proofs/cases
python benchmarks/proof_times.py FOLDER      # a folder as for proofs.py
"""

import argparse
import statistics
import time
from pathlib import Path

import sympy  # noqa: F401 (only some proofs need it, and the first of them would pay for the import)
from proofs import from_folder, from_tests

from mclib.proofs import check


def cpu_seconds(attempt: dict) -> float:
    start = time.process_time()
    check(attempt["problem"], attempt["proof"])
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    attempts = from_folder(folder) if folder else from_tests()
    seconds = [cpu_seconds(attempt) for attempt in attempts]
    slowest = attempts[seconds.index(max(seconds))]["id"]
    print(f"CPU seconds of {len(attempts)} proofs: {sum(seconds):.1f} in all")
    print(f"median {statistics.median(seconds):.3f}, slowest {max(seconds):.3f} ({slowest})")


if __name__ == "__main__":
    main()
