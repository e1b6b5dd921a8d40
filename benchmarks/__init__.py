"""The measurements behind `docs/performance.md`, and the baseline of exact cycle counts."""
