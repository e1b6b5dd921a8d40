"""What the back ends for 128-bit vectors share. Each adds a `Core`."""
