"""ECDH, ECDSA and ElGamal, and the encodings around them."""
