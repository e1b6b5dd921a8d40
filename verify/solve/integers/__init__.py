"""Code on words as arithmetic on integers, where bit-vectors would not scale.

Each truncation is an equation with two fresh variables, and each product of variables is a bounded
atom. `system`, `translate` and `lemmas` are trusted. `elimination` and `prover` only search: Z3
checks whatever they find.
"""
