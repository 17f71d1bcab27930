"""A pytest plugin: in CI, a skipped test fails the run."""

import os

import pytest


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nNo test may be skipped in CI.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
