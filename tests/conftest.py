import gc
import os
import shutil
import signal
import tempfile

import pytest

from curvesmith.errors import MissingToolError

pytest.register_assert_rewrite("tests.support")
# The cached outputs make each collection long.
gc.set_threshold(100_000)
# A background job inherits an ignored SIGINT, on which the tests of Ctrl-C would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """Give the run one proof cache of its own. Workers of pytest-xdist inherit it."""
    if not hasattr(config, "workerinput"):
        cache = os.environ["CURVESMITH_CACHE"] = tempfile.mkdtemp(prefix="curvesmith-proofs-")
        config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))


def _skip_for_a_missing_tool():
    try:
        return (yield)
    except MissingToolError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(error.diagnostics[0].message)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    return (yield from _skip_for_a_missing_tool())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    return (yield from _skip_for_a_missing_tool())
