"""Parts of a PyTorch run: windows, and the newest part that fits a size."""

import pytest
from gpu_support import errors, needs_gpu_or_replay, script, trace

pytestmark = needs_gpu_or_replay


def part(name, steps, *options, unnamed=0):
    """Each kernel's launches. They have names and times, and nothing is found."""
    run = trace(f"torch-window-{name}", *script("torch_window.py", steps), options=options)
    assert run.output() == "done\n"
    assert errors(run.check()) == []
    summary = run.summary()
    launches = {kernel["name"]: kernel["count"] for kernel in summary["kernels"]}
    assert launches.pop("(unnamed)", 0) <= unnamed
    timed = {row["name"] for row in summary["kernels"] if row["device_ns"]}
    assert launches.keys() == timed - {"(unnamed)"}
    assert launches
    return launches, summary


@pytest.mark.parametrize(("choice", "steps"), [("cuda", 3), ("step [12]5", 2)])
def test_a_capture_range_has_the_launches_of_its_steps(choice, steps):
    one, _ = part(f"one-of-{steps}", 30, "--capture-range", "step 20")
    several, _ = part(f"{steps}", 30, "--capture-range", choice)
    assert several == {name: steps * count for name, count in one.items()}


def test_a_size_limit_keeps_the_last_steps():
    # The note with the first launch's name may have been the last record that was dropped.
    _, summary = part("limit", 12000, "--max-size", "2M", unnamed=1)
    assert summary["dropped_calls"] > 0
