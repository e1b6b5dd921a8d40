from contextlib import ExitStack
from functools import cache

import pytest

from tests.support.exchanges import full_kernel
from tests.support.kernels import SANITIZERS


@pytest.fixture(scope="session")
def running():
    """Gives a session on a curve's full API, and builds each once. `c` has the sanitizers.

    Its users share the xdist group "protocols".
    """
    with ExitStack() as stack:

        @cache
        def start(curve, target, *settings):
            flags = SANITIZERS if target == "c" else ()
            return stack.enter_context(full_kernel(curve, target, *settings).start(flags=flags))

        yield start
