"""The C back end: portable C99 for the word IR, and for the routines on every target."""

from curvesmith.generator.backends.c.backend import CBackend, is_in_assembly

__all__ = ["CBackend", "is_in_assembly"]
