"""What this machine's own CPU can run."""

import pytest

from curvesmith.errors import MissingToolError
from curvesmith.measure.x86_64 import require_host


def _has(extension):
    try:
        require_host([extension])
    except MissingToolError:
        return False
    return True


needs_vpclmulqdq = pytest.mark.skipif(not _has("vpclmulqdq"), reason="the CPU lacks VPCLMULQDQ")
