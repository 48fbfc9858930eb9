"""Benchmark the real bot process against FakeDiscordServer, and print the results as Markdown."""

import argparse
import asyncio
import time

from tests.benchmarks import latency, load, parsers, rate_limits, report

BENCHMARKS = {
    "limits": rate_limits.benchmark_rate_limits,
    "load": load.benchmark_throughput,
    "actions": latency.benchmark_actions,
    "scale": latency.benchmark_scale,
    "memory": load.benchmark_memory,
    "parsers": parsers.benchmark_parsers,
}


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("benchmarks", nargs="*", choices=BENCHMARKS, help="default: all")
    parser.add_argument("--quick", action="store_true", help="run a short smoke test")
    arguments = parser.parse_args()
    print(report.describe_machine())
    if arguments.quick:
        print("\nQuick run: the sample is too small to publish.")
    for name in arguments.benchmarks or BENCHMARKS:
        print(f"\n## {name.capitalize()}\n", flush=True)
        started_at = time.perf_counter()
        print(asyncio.run(BENCHMARKS[name](arguments.quick)))
        print(f"\nMeasured in {time.perf_counter() - started_at:.0f} s.", flush=True)


if __name__ == "__main__":
    main()
