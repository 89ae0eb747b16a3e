"""Time skspark beside its peers, and print a table of ratios."""

import argparse
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import bounds, pipelines, spark, stages, training
from benchmarks.measure import best_times, memory

GROUPS = {
    "jobs": [
        pipelines.strings,
        pipelines.flights,
        pipelines.one_row,
        pipelines.frames,
        stages.documents,
    ],
    "stages": [stages.stages],
    "layouts": [stages.layouts],
    "bounds": [bounds.copying, bounds.growth, bounds.importing],
    "spark": [spark.whole_jobs, spark.stages, spark.predictors],
    "training": [training.beside_spark, training.cross_validated, training.beside_scikit_learn],
}
MEANS = {
    "the stages at 1M rows": "group == 'stages' and rows == 1_000_000",
    "the fits beside Spark": "group == 'training' and peer == 'Spark' and job.str.contains(' fit')",
}
LINE = (
    "{job:66} {rows:>9} {ms:>8} {peer:>12.12} {peer ms:>8} {ratio:>7} {target:>6} "
    "{peak MB:>7} {output MB:>9} {misses}"
)
IMPORT_ALLOWANCE = 0.150
MEMORY_ALLOWANCE, TRAINING_ALLOWANCE = 100e6, 200e6
MAX_ROWS = 10_000_000


def measure(group, job):
    ours, peer = best_times(job)
    peak, output = memory(job) if job.rows >= 10_000 else (np.nan, np.nan)
    target = peer / (peer + IMPORT_ALLOWANCE) if np.isnan(job.target) else job.target
    if job.input_bytes is None:
        allowed = 2 * output + MEMORY_ALLOWANCE
    else:
        allowed = 2 * job.input_bytes + TRAINING_ALLOWANCE
    misses = ["time"] * int(peer / ours < target) + ["memory"] * int(peak > allowed)
    return {
        "group": group,
        "job": job.name,
        "rows": job.rows,
        "ms": float(f"{ours * 1e3:.3g}"),
        "peer": job.peer_name,
        "peer ms": float(f"{peer * 1e3:.3g}"),
        "ratio": float(f"{peer / ours:.3g}"),
        "target": round(target, 3),
        "peak MB": np.round(peak / 1e6),
        "output MB": np.round(output / 1e6),
        "misses": ", ".join(misses),
    }


def save(table, path, has_whole_groups):
    """Write the table's rows in place of their earlier figures, and keep the file's others."""
    rows = table.astype({"peak MB": "Int64", "output MB": "Int64"}).astype("string")
    if path.exists():
        earlier, key = pd.read_csv(path, dtype="string"), ["group", "job", "rows", "peer"]
        if has_whole_groups:  # some of their jobs may be gone
            earlier = earlier[~earlier["group"].isin(rows["group"])]
        both = pd.concat([earlier, rows]).set_index(key, drop=False)
        rows = (
            both[~both.index.duplicated("last")].reindex(both.index.unique()).reset_index(drop=True)
        )
    rows = rows.sort_values("group", key=lambda names: names.map(list(GROUPS).index), kind="stable")
    rows.to_csv(path, index=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--only", default="", help="a regular expression for the jobs' names")
    parser.add_argument("--max-rows", type=int, default=MAX_ROWS)
    parser.add_argument(
        "--save", help="a CSV file for the table; it keeps the rows that are not run"
    )
    options = parser.parse_args()

    def wanted(name, rows):
        return rows <= options.max_rows and re.search(options.only, name)

    warnings.simplefilter("ignore")  # the peers' remarks on the data
    print(LINE.format_map({name: name for name in re.findall(r"{([^:}]+)", LINE)}))
    results = []
    for group in options.groups:
        for job in (job for jobs in GROUPS[group] for job in jobs(wanted)):
            results.append(measure(group, job))
            print(LINE.format_map(results[-1]), flush=True)
    table = pd.DataFrame(results)
    for title, rows in MEANS.items():
        if len(ratios := table.query(rows)["ratio"]):
            print(f"Geometric mean of {title}: {np.exp(np.log(ratios).mean()):.1f} (target 5)")
    print(f"{(table['misses'] != '').sum()} of {len(table)} rows miss a target.")
    if options.save:
        save(table, Path(options.save), not options.only and options.max_rows >= MAX_ROWS)


main()
