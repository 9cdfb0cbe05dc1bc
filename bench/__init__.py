"""The benchmarks. `python3 -m bench --help` tells how to run some of them."""
