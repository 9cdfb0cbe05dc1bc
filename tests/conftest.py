"""Fixtures that every test may use, and the last line of a run."""

import pytest

pytest.register_assert_rewrite("support")

import support  # noqa: E402


@pytest.fixture(scope="session")
def build():
    return support.BUILD


@pytest.fixture(scope="session")
def sycl_prefix():
    return support.sycl_prefix


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    """`record` and `run` write to the current folder, which must not be the source tree."""
    monkeypatch.chdir(tmp_path)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if not reporter or config.option.help or config.option.collectonly:
        return
    passed, failed, errors, skipped = (
        len(reporter.stats.get(outcome, [])) for outcome in ("passed", "failed", "error", "skipped")
    )
    tail = f", {skipped} skipped" if skipped else ""
    reporter.write_line(f"{passed} passed, {failed + errors} failed{tail}")
