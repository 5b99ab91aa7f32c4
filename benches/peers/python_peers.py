"""Times the Python peers for `cargo bench`: one JSON job a line in, and one JSON result out."""

import json
import sys
import time
from typing import Any

import numpy as np
from power_bdd.bdd import BDD, WeightedGame

Job = dict[str, Any]


def ranks(job: Job) -> Job:
    """Sorts the values and searches them. The counts go to a file."""
    values, queries = (np.fromfile(job[side], dtype=job["dtype"]) for side in ("values", "queries"))
    times = []
    for _ in range(job["runs"]):
        start = time.perf_counter()
        counts = np.searchsorted(np.sort(values), queries, side="right")
        times.append(time.perf_counter() - start)
    counts.astype(np.uint32).tofile(job["counts"])
    return {"seconds": min(times)}


def banzhaf(job: Job) -> Job:
    """Builds the game's decision diagram, and from it each voter's chance to decide."""
    start = time.perf_counter()
    chances = BDD(WeightedGame(job["quota"], job["weights"])).calc_banzhaf()
    return {"seconds": time.perf_counter() - start, "chances": list(map(float, chances))}


def main() -> None:
    print(json.dumps({"numpy": np.__version__}), flush=True)
    for line in sys.stdin:
        job: Job = json.loads(line)
        print(json.dumps({"ranks": ranks, "banzhaf": banzhaf}[job["kind"]](job)), flush=True)


if __name__ == "__main__":
    main()
