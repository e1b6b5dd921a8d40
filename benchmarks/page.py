"""Fills the templates of the page and of the README's figures with what was measured."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from benchmarks.files import FOLDER, PAGE, PUBLISHED, README
from benchmarks.sections import SECTIONS

_README_FIGURES = re.compile(r"(?<=^## Figures\n\n).*?(?=\n## )", re.M | re.S)


def lacking(measured: Mapping[str, Any]) -> list[str]:
    """The sections that were never measured, or whose jobs have changed since."""
    return [
        section.name
        for section in SECTIONS
        if {job.label for job in section.jobs} != {*measured.get(section.name, {}).get("jobs", ())}
    ]


def render(measured: Mapping[str, Any]) -> dict[Path, str]:
    """The whole text of each file that shows these figures."""
    context: dict[str, object] = {"published": PUBLISHED, "tools": _tools(measured)}
    context["cpus"] = {s.name: measured[s.name]["tools"].get("cpu") for s in SECTIONS}
    for section in SECTIONS:
        figures = measured[section.name]["jobs"]
        results = {job: figures[job.label] for job in section.jobs}
        context[section.name.replace("-", "_")] = section.content(results)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER / "templates"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    page, headlines = (templates.get_template(f"{name}.md.j2") for name in ("page", "readme"))
    before, after = _README_FIGURES.split(README.read_text("utf-8"))
    return {PAGE: page.render(context), README: before + headlines.render(context) + after}


def _tools(measured: Mapping[str, Any]) -> dict[str, str]:
    """Sections that were measured with different versions of a tool name them all."""
    versions: dict[str, set[str]] = {}
    for section in SECTIONS:
        for tool, version in measured[section.name]["tools"].items():
            versions.setdefault(tool, set()).add(version)
    return {tool: " and ".join(sorted(found)) for tool, found in versions.items()}
