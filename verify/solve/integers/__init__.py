"""Code on words as arithmetic on integers, where bit-vectors would not scale.

Each truncation is an equation with two fresh variables, and each product of variables is a bounded
atom. Z3 checks each bound and congruence that the search finds. What is trusted is the translation,
and that a lemma assumes only definitions and the conclusions of earlier lemmas.
"""
