"""PARI as the oracle for the points above an x, in both families of fields."""

from functools import cache

from curvesmith.model import BinaryField, Curve
from tests.support import oef

ENCODING, NOT_ON_CURVE, NOT_IN_SUBGROUP, DEGENERATE = 1, 3, 4, 6


def _field(field):
    if isinstance(field, BinaryField):
        p, modulus = 2, f"Pol(binary({field.polynomial}), 't)"
    else:
        p, modulus = field.prime, f"('t^{field.degree} - {field.w})"
    return f"""
        p = {p}; m = {field.degree}; g = ffgen(Mod(1, p) * {modulus}, 't);
        element(n) = subst(Pol(digits(n, p), 't), 't, g) + 0 * g;
        number(e) = subst(e.pol, 't, p);
        curve(a, b) = ellinit(if(p == 2, [1, a, 0, 0, b], [a, b]), g);
    """


def _on_curve(curve, script):
    return oef.gp(f"""{_field(curve.field)}
        a = element({curve.a}); E = curve(a, element({curve.b}));
        bit(x, y) = if(p == 2, number(y / x), polcoef(y.pol, valuation(y.pol, 't), 't)) % 2;
        {{above(x) = my(ys = Vec(ellordinate(E, x)));
            if(#ys == 0, return({NOT_ON_CURVE}));
            if(#ellmul(E, [x, ys[1]], {curve.order}) == 2, return({NOT_IN_SUBGROUP}));
            apply(number, if(bit(x, ys[1]), Vecrev(ys), ys));}}
        {script}
    """)


def above(curve, xs):
    """For each x, the y of order n by compression bit, or the error if there is none."""
    return _on_curve(curve, f"print([above(element(x)) | x <- {list(xs)}])")


def embedded(curve, messages):
    """For each message, as a number: the attempts that fail, and then the point's x and y."""
    bits = 7 if isinstance(curve.field, BinaryField) else {1: 6, 2: 7, 3: 8, 4: 8}[curve.cofactor]
    script = f"""
        spare = 0; if(p == 2, while(trace(g^spare) == 0, spare++));
        {{abscissa(n) = if(p > 2, return(element(n)));
            my(x = element(2 * n + bittest(2 * n, spare)));
            if(trace(x) == trace(a), x, x + g^spare);}}
        {{embed(n) = for(i = 0, 2^{bits} - 1,
            my(x = abscissa((n + 1) * 2^{bits} - 1 - i), ys = above(x));
            if(type(ys) == "t_VEC", return([i, number(x), ys[1]])));}}
        print(apply(embed, {list(messages)}))
    """
    return _on_curve(curve, script)


@cache
def curve(field, *cycles):
    """A random curve whose group is one of prime order times cyclic groups of these orders."""
    script = f"""{_field(field)}
        setrand(1); h = vecprod({list(cycles)});
        {{for(try = 1, 20000,
            a = random(g); b = random(g); E = curve(a, b);
            if(#E == 0, next); n = ellcard(E) / h;
            if(denominator(n) > 1 || n < 3 || !isprime(n) || h % n == 0, next);
            if(#ellgroup(E) != max({len(cycles)}, 1), next);
            until(#G == 2, G = ellmul(E, random(E), h));
            print(concat(apply(number, [a, b, G[1], G[2]]), [n, h])); break)}}
    """
    return Curve("e", field, *oef.gp(script))


def encode(field, prefix, *elements):
    if isinstance(field, BinaryField):
        return bytes([prefix]) + b"".join(e.to_bytes(field.element_bytes) for e in elements)
    return bytes([prefix]) + b"".join(oef.encode(field, e) for e in elements)
