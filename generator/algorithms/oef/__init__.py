"""Optimal extension fields, and the curves over them."""
