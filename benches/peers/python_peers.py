"""Times the Python peers for `cargo bench`: one JSON job a line in, and one JSON result out."""

import json
import sys
import time
from pathlib import Path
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


def quantiles(job: Job) -> Job:
    """The median, p95 and p99 of the doubles in a file."""
    values, start = np.fromfile(job["values"]), time.perf_counter()
    answers = np.quantile(values, [0.5, 0.95, 0.99]).tolist()
    return {"seconds": time.perf_counter() - start, "answers": answers}


def banzhaf(job: Job) -> Job:
    """Builds the game's decision diagram, and from it each voter's chance to decide."""
    start = time.perf_counter()
    chances = BDD(WeightedGame(job["quota"], job["weights"])).calc_banzhaf()
    return {"seconds": time.perf_counter() - start, "chances": list(map(float, chances))}


def convert(job: Job) -> Job:
    """Saves a CSV file as Parquet or as JSON lines."""
    start = time.perf_counter()
    rows = pl.read_csv(job["path"])
    write = {".parquet": rows.write_parquet, ".jsonl": rows.write_ndjson}[Path(job["to"]).suffix]
    write(job["to"])
    return {"seconds": time.perf_counter() - start}


def by_polars(job: Job) -> Job:
    """Scans a file for the answer to one question."""
    scanners = {".csv": pl.scan_csv, ".parquet": pl.scan_parquet, ".jsonl": pl.scan_ndjson}
    scan = scanners[Path(job["path"]).suffix]
    start = time.perf_counter()
    rows = scan(job["path"])
    ms = pl.col("latency_ms")
    if job["unit"]:
        ms = ms.str.strip_suffix(job["unit"]).cast(pl.Float64)
    p99 = ms.quantile(0.99, "linear")
    query = {
        "count": rows.select((ms <= 300).sum()),
        "p99": rows.select(p99),
        "median": rows.select(ms.median()),
        "groups": rows.group_by("endpoint").agg(p99),
        "selected": rows.filter(pl.col("status") == 200).select(p99),
    }[job["question"]]
    answers = query.collect()["latency_ms"].to_list()
    return {"seconds": time.perf_counter() - start, "answers": sorted(answers)}


def for_each_row(job: Job) -> Job:
    """Writes each row's rank, or its part of 1,000,000.00 in cents, to a CSV file."""
    amount = pl.col("amount")
    count = amount.rank("max")
    columns = {
        "rank": {"count": count, "percentile": 100 * count / pl.len()},
        "split": {
            "cents": amount.cast(pl.Int128) * 10**8 // amount.sum(),
            "share": amount / amount.sum(),
        },
    }[job["subcommand"]]
    start = time.perf_counter()
    pl.scan_csv(job["path"]).with_columns(**columns).sink_csv(job["to"])
    return {"seconds": time.perf_counter() - start}


def by_duckdb(job: Job) -> Job:
    """Likewise."""
    readers = {".csv": "read_csv", ".parquet": "read_parquet", ".jsonl": "read_ndjson"}
    read = readers[Path(job["path"]).suffix]
    ms = f"rtrim(latency_ms, '{job['unit']}')::double" if job["unit"] else "latency_ms"
    p99 = f"select quantile_cont({ms}, 0.99) from {read}($1)"
    query = {
        "count": f"select count(*) filter ({ms} <= 300) from {read}($1)",
        "p99": p99,
        "median": f"select median({ms}) from {read}($1)",
        "groups": f"{p99} group by endpoint",
        "selected": f"{p99} where status = 200",
    }[job["question"]]
    start = time.perf_counter()
    answers = [answer for (answer,) in duckdb.execute(query, [job["path"]]).fetchall()]
    return {"seconds": time.perf_counter() - start, "answers": sorted(answers)}


def main() -> None:
    print(json.dumps({peer.__name__: peer.__version__ for peer in (np, pl, duckdb)}), flush=True)
    kinds = {
        "ranks": ranks,
        "quantiles": quantiles,
        "banzhaf": banzhaf,
        "convert": convert,
        "polars": by_polars,
        "duckdb": by_duckdb,
        "rows": for_each_row,
    }
    for line in sys.stdin:
        job: Job = json.loads(line)
        print(json.dumps(kinds[job["kind"]](job)), flush=True)


if __name__ == "__main__":
    main()
