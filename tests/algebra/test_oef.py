from dataclasses import replace

import pytest
from flint import nmod_poly

from curvesmith.algebra import counting, oef, weierstrass
from tests.support import oef as pari


@pytest.mark.parametrize("p", [3, 5, 7, 13, 31, 43])
def test_irreducibility_agrees_with_factoring(p):
    for m in range(2, 33):
        binomials = (nmod_poly([-w, *[0] * (m - 1), 1], p) for w in range(p))
        irreducible = [w for w, f in enumerate(binomials) if f.factor()[1] == [(f, 1)]]
        assert [w for w in range(p) if oef.is_irreducible(p, m, w)] == irreducible
        assert oef.least_w(p, m) == min(irreducible, default=None)


@pytest.mark.parametrize(
    ("coefficients", "text"),
    [([], "0"), ([-3, 0], "-3"), ([1, -1, 0, 12], "12*x^3 - x + 1"), ([0, 0, -1], "-x^2")],
)
def test_polynomials_are_written_plainly(coefficients, text):
    assert oef.format_polynomial(coefficients) == text


@pytest.mark.parametrize(("p", "m", "cofactor"), [(5, 2, 1), (7, 3, 2), (5, 4, 6), (31, 2, 3)])
def test_points_agree_with_pari(p, m, cofactor):
    curve = pari.curve(pari.field(p, m), cofactor)
    g, n = (curve.gx, curve.gy), curve.order
    scalars = [0, 1, 2, n // 2, n - 1, n, n + 2]
    assert [weierstrass.multiply(k, g, curve) for k in scalars] == pari.multiples(curve, scalars)
    assert counting.count_points(curve) == cofactor * n
    assert cofactor in counting.possible_cofactors(curve)
    sampled = list(counting.sample_points(curve, 20))
    assert sampled
    assert all(weierstrass.is_on_curve(point, curve) for point in sampled)
    assert not weierstrass.is_on_curve(g, replace(curve, b=(curve.b + 1) % curve.field.size))
