"""Where the figures are kept, and how they are written."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parent
MEASURED = FOLDER / "measured.json"
BASELINE = FOLDER / "baseline.json"
PAGE = ROOT / "docs" / "performance.md"
README = ROOT / "README.md"

PUBLISHED = tomllib.loads((FOLDER / "published.toml").read_text("utf-8"))


def read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_text("utf-8"))) if path.exists() else {}


def write_json(path: Path, data: Mapping[str, Any]) -> None:
    write_whole(path, json.dumps(data, indent=1) + "\n")


def write_whole(path: Path, text: str) -> None:
    """An interruption leaves the old text."""
    draft = path.with_name(f".{path.name}.new")
    try:
        draft.write_text(text, "utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
