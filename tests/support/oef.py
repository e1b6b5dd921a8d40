"""Oracles for optimal extension fields: PARI, and the vector files that it computed.

An element is the integer whose digits in base p are its coefficients, as in the model.
"""

import ast
import json
from dataclasses import dataclass
from functools import cache

from curvesmith.model import Curve, ExtensionField
from tests.support import tools, vectors

SHIPPED = ("oef160", "oef186", "oef134")


@dataclass(frozen=True)
class Answers:
    """What the field operations give for u and v. The last three are of u."""

    u: int
    v: int
    sum: int
    difference: int
    product: int
    square: int
    inverse: int  # 0 for 0
    frobenius: int


@dataclass(frozen=True)
class Vectors:
    curve: Curve
    answers: list[Answers]
    multiples: dict[int, tuple[int, int]]  # k·G by k


def vector_file(name):
    data = json.loads(vectors.path(f"{name}.json").read_text())
    field = ExtensionField(name.replace("oef", "f"), data["p"], data["m"], data["w"])
    element = field.element
    elements = (element(data[key]) for key in ("a", "b", "gx", "gy"))
    return Vectors(
        Curve(name, field, *elements, int(data["order"], 16), data["cofactor"]),
        [Answers(**{key: element(c) for key, c in case.items()}) for case in data["field"]],
        {int(m["k"], 16): (element(m["x"]), element(m["y"])) for m in data["multiples"]},
    )


def encode(field, element):
    return pack(field, field.coefficients(element))


def pack(field, coefficients):
    """They come lowest degree first, and need not be below p."""
    return b"".join(c.to_bytes(field.coefficient_bytes) for c in reversed(coefficients))


def encode_point(field, point):
    return b"\4" + b"".join(encode(field, coordinate) for coordinate in point)


def gp(script):
    """The value that a script of PARI's prints."""
    done = tools.attempt("gp", "-q", "-f", "-D", "parisizemax=512M", stdin=script.encode())
    assert done.stdout, done.stderr.decode() or f"nothing was found by {script}"
    return ast.literal_eval(done.stdout.decode())


def _in_field(field, script):
    return gp(f"""
        p = {field.prime}; g = ffgen(Mod(1, p) * ('t^{field.degree} - {field.w}), 't);
        element(n) = subst(Pol(digits(n, p), 't), 't, g) + 0 * g;
        number(e) = subst(e.pol, 't, p);
        pair(P) = if(#P == 2, apply(number, P), 0);
        {script}
    """)


def _on_curve(curve, script):
    start = f"E = ellinit([element({curve.a}), element({curve.b})], g); setrand(1);"
    found = _in_field(curve.field, f"{start}\nprint(apply(pair, {script}))")
    return [tuple(point) if point else None for point in found]


@cache
def field(p, m, least_w=1):
    """GF(p^m), with the least w from `least_w` up that makes x^m - w irreducible."""
    is_irreducible = f"polisirreducible(Mod(1, {p}) * (x^{m} - w))"
    w = gp(f"for(w = {least_w}, {p - 1}, if({is_irreducible}, print(w); break))")
    return ExtensionField("f", p, m, w)


def answers(field, pairs):
    """The Answers for each (u, v)."""
    script = f"""
        all(u, v) = apply(number, [u, v, u + v, u - v, u * v, u^2, if(u, 1 / u, u), u^p]);
        print([all(element(c[1]), element(c[2])) | c <- {[list(pair) for pair in pairs]}])
    """
    return [Answers(*row) for row in _in_field(field, script)]


@cache
def curve(field, cofactor=1, a=None, seed=1):
    """A random curve with this cofactor, and this `a` if one is given.

    Points are counted on each candidate, so a field above 64 bits takes seconds.
    """
    script = f"""
        setrand({seed}); h = {cofactor};
        {{for(try = 1, 5000,
            E = ellinit([{"random(g)" if a is None else f"element({a})"}, random(g)], g);
            if(#E == 0, next); n = ellcard(E) / h;
            if(denominator(n) > 1 || n < 3 || !isprime(n) || h % n == 0, next);
            until(#G == 2, G = ellmul(E, random(E), h));
            print(concat(apply(number, [E.a4, E.a6, G[1], G[2]]), n)); break)}}
    """
    return Curve("e", field, *_in_field(field, script), cofactor)


def multiples(curve, scalars, point=None):
    """k·point for each k, by default of G. None is the point at infinity."""
    start = list(point or (curve.gx, curve.gy))
    return _on_curve(curve, f"[ellmul(E, apply(element, {start}), k) | k <- {list(scalars)}]")


def outside_the_subgroup(curve):
    """Points of a curve with a cofactor: one of small order, and its sum with G."""
    small = f"until(#S == 2, S = ellmul(E, random(E), {curve.order}))"
    both = f"[S, elladd(E, S, apply(element, {[curve.gx, curve.gy]}))]"
    return _on_curve(curve, f"(() -> {small}; {both})()")
