"""Binary field kernels on 128-bit vectors with a carry-less multiplier."""
