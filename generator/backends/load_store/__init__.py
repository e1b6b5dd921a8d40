"""The passes that the back ends for 32-bit load-store cores share."""
