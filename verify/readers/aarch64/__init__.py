"""A reader for AArch64 assembly."""
