#!/usr/bin/env python3
"""Measures multiplexing error, and how well ptool states it, on the simulated PMU of the reference data.

Usage: PTOOL_REFERENCE=FOLDER tests/bench/accuracy.py [SEEDS]
"""
import concurrent.futures
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from ptool_test import PTOOL, REFERENCE, rows_of, simulated_truth, simulator  # noqa: E402

TIMING_ALLOWANCE = 0.15
HARDER = ["--same-ipc", "--watchdog"]
CASES = [("skl", []), ("icx", []), ("spr", []), ("skl", HARDER), ("spr", HARDER)]


def measure(machine, options, *arguments):
    """ptool's rows, and the simulator's log."""
    with tempfile.TemporaryDirectory() as folder:
        command = [PTOOL, "-q", "-a", "-v", "--no-uncore", "-x,", "-o", f"{folder}/out", *arguments]
        subprocess.run(simulator("run", machine, *options, "--log", f"{folder}/log", "--", *command), check=True)
        return rows_of(Path(folder, "out").read_text()), Path(folder, "log").read_text()


def errors_of(machine, options):
    """(true error, stated error, multiplexed) for each node of 5% or more, in each whole second."""
    truth = simulated_truth(machine, *options)["cpu"]
    rows, _ = measure(machine, options, "-l3", "-I", "1000", "sleep", "2.1")
    return [
        (abs(float(row["Value"]) - truth[row["Name"]]), float(row["Stddev"] or 0), float(row["Multiplex"]) < 100)
        for row in rows
        if float(row["Timestamp"]) < 2.08 and row["Unit"].startswith("%") and 5 <= truth.get(row["Name"], 0) <= 100
    ]


def report(title, errors):
    multiplexed = [(error, stated) for error, stated, is_multiplexed in errors if is_multiplexed]
    held = statistics.mean(error <= 1.96 * stated + TIMING_ALLOWANCE for error, stated in multiplexed)
    half_width = statistics.mean(1.96 * stated for _, stated in multiplexed)
    error = statistics.mean(error for error, _ in multiplexed)
    overall = statistics.mean(each[0] for each in errors)
    print(
        f"{title:32} {overall:10.3f} {error:12.3f} {half_width:11.3f} {half_width / error:6.1f} {held:6.0%}", flush=True
    )


def main():
    if not REFERENCE:
        sys.exit(__doc__)
    seeds = range(1, 1 + int(sys.argv[1] if len(sys.argv) > 1 else 30))
    for level in (3, 6):
        logs = {machine: measure(machine, [], f"-l{level}", "true")[1] for machine in ("skl", "icx", "spr")}
        print(
            f"groups at level {level}:",
            *(f"{name} {re.search('groups=([0-9]+)', log)[1]}" for name, log in logs.items()),
        )
    print(f"{'points':32} {'mean error':>10} {'multiplexed':>12} {'half-width':>11} {'ratio':>6} {'held':>6}")
    for machine, options in CASES:
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            runs = pool.map(lambda seed: errors_of(machine, ["--phases", "--seed", seed, *options]), seeds)
        report(" ".join([machine, *options]), [error for run in runs for error in run])
    report("skl, steady", errors_of("skl", []))


if __name__ == "__main__":
    main()
