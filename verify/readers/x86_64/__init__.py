"""A reader for x86-64 assembly in AT&T syntax."""
