"""Time skspark beside its peers, and print a table of ratios."""

import argparse
import re
import warnings

import numpy as np
import pandas as pd

from benchmarks import bounds, pipelines, spark, stages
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
}
LINE = (
    "{job:66} {rows:>9} {ms:>8} {peer:>12.12} {peer ms:>8} {ratio:>7} {target:>6} "
    "{peak MB:>7} {output MB:>9} {misses}"
)
IMPORT_ALLOWANCE = 0.150
MEMORY_ALLOWANCE = 100e6


def measure(group, job):
    ours, peer = best_times(job)
    peak, output = memory(job) if job.rows >= 10_000 else (np.nan, np.nan)
    target = peer / (peer + IMPORT_ALLOWANCE) if np.isnan(job.target) else job.target
    misses = ["time"] * int(peer / ours < target) + ["memory"] * int(
        peak > 2 * output + MEMORY_ALLOWANCE
    )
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--only", default="", help="a regular expression for the jobs' names")
    parser.add_argument("--max-rows", type=int, default=10_000_000)
    parser.add_argument("--save", help="a CSV file for the table")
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
    ratios = table.query("group == 'stages' and rows == 1_000_000")["ratio"]
    if len(ratios):
        print(f"Geometric mean of the stages at 1M rows: {np.exp(np.log(ratios).mean()):.1f}")
    print(f"{(table['misses'] != '').sum()} of {len(table)} rows miss a target.")
    if options.save:
        table.astype({"peak MB": "Int64", "output MB": "Int64"}).to_csv(options.save, index=False)


main()
