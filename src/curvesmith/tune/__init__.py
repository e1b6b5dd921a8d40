"""Searches the choices of a kernel, by measurement, for the fastest within its budgets."""
