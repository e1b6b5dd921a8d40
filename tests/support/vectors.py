"""Files of test vectors, which are kept outside the repository."""

import os
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "vectors"


def path(name):
    """A file that is missing skips the test, or fails it with CURVESMITH_REQUIRE_VECTORS."""
    if not (FOLDER / name).exists():
        stop = pytest.fail if os.environ.get("CURVESMITH_REQUIRE_VECTORS") else pytest.skip
        stop(f"the vectors {name} are not in {FOLDER}")
    return FOLDER / name
