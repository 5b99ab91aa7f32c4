"""Times the Python peers for `cargo bench`: one JSON job a line in, and one JSON result out."""

import json
import sys
import time
from typing import Any

import duckdb
import numpy as np
import polars as pl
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


def by_polars(job: Job) -> Job:
    """Scans a CSV file for the answer to one question."""
    start, rows, ms = time.perf_counter(), pl.scan_csv(job["path"]), pl.col("latency_ms")
    query = {"count": rows.select((ms <= 300).sum())}[job["question"]]
    answers = query.collect()["latency_ms"].to_list()
    return {"seconds": time.perf_counter() - start, "answers": sorted(answers)}


def by_duckdb(job: Job) -> Job:
    """Likewise."""
    query = {"count": "select count(*) filter (latency_ms <= 300) from read_csv($1)"}[job["question"]]
    start = time.perf_counter()
    answers = [answer for (answer,) in duckdb.execute(query, [job["path"]]).fetchall()]
    return {"seconds": time.perf_counter() - start, "answers": sorted(answers)}


def main() -> None:
    print(json.dumps({peer.__name__: peer.__version__ for peer in (np, pl, duckdb)}), flush=True)
    kinds = {"ranks": ranks, "banzhaf": banzhaf, "polars": by_polars, "duckdb": by_duckdb}
    for line in sys.stdin:
        job: Job = json.loads(line)
        print(json.dumps(kinds[job["kind"]](job)), flush=True)


if __name__ == "__main__":
    main()
