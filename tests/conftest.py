"""Fixtures that every test may use, and the last line of a run."""

import pytest

pytest.register_assert_rewrite("support", "gpu_support")

import support  # noqa: E402


@pytest.fixture(scope="session")
def build():
    return support.BUILD


@pytest.fixture(scope="session")
def sycl_prefix():
    return support.sycl_prefix


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, tmp_path_factory, monkeypatch):
    """`record` leaves a recording in the current folder, and `run` one in the temporary folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.getbasetemp()))


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if (
        not reporter
        or hasattr(config, "workerinput")
        or config.option.help
        or config.option.collectonly
    ):
        return
    passed, failed, errors, skipped = (
        len(reporter.stats.get(outcome, [])) for outcome in ("passed", "failed", "error", "skipped")
    )
    tail = f", {skipped} skipped" if skipped else ""
    reporter.write_line(f"{passed} passed, {failed + errors} failed{tail}")
