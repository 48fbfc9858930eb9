"""The benchmarks: `python -m tests.benchmarks`. They report timings, and assert none."""
