"""Reading sums and products of field elements out of code that works on 64-bit words."""
