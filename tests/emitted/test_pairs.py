"""Every pair of values of two keys stands together in a kernel that is proved and run."""

import random
from itertools import combinations

import pytest

from curvesmith.keys import CHOICE_KEYS, Family
from tests.support import checks, openssl
from tests.support.kernels import sources

COORDINATES = {"naf_2qp": "affine", "halving": "lambda"}  # of the methods that have only one
ALGORITHMS = ("mul", "sqr", "reduce", "inv", "coordinates", "scalar")
VALUES = {
    "machine": [("atmega128", 8), ("c", 8), ("c", 16), ("c", 32), ("c", 64)],
    # No built-in target has a carry-less multiplier.
    **{
        key: [v.name for v in CHOICE_KEYS[key].of(Family.BINARY).values if v.name != "clmul"]
        for key in ALGORITHMS
    },
}


def applies(row):
    only = COORDINATES.get(row.get("scalar"))
    return only is None or row.get("coordinates", only) == only


def pairs_in(row):
    return {frozenset(pair) for pair in combinations(row.items(), 2)}


def covering_rows():
    """Greedy: each row starts from a pair that is still missing, and takes in the most others."""
    rng = random.Random(0)
    items = [(key, value) for key, values in VALUES.items() for value in values]
    wanted = [
        pair for pair in combinations(items, 2) if len(dict(pair)) == 2 and applies(dict(pair))
    ]
    missing, rows = set(map(frozenset, wanted)), []
    for pair in wanted[::-1]:
        while frozenset(pair) in missing:
            drawn = ({k: rng.choice(v) for k, v in VALUES.items()} | dict(pair) for _ in range(60))
            rows.append(max(filter(applies, drawn), key=lambda row: len(pairs_in(row) & missing)))
            missing -= pairs_in(rows[-1])
    return rows


@pytest.mark.parametrize(
    "row",
    [
        pytest.param(
            row,
            id="-".join([*map(str, row["machine"]), *(row[key] for key in ALGORITHMS)]),
            marks=[pytest.mark.full] if index % 16 else [],
        )
        for index, row in enumerate(covering_rows())
    ],
)
def test_it_is_proved_and_agrees_with_openssl(row):
    target, word = row["machine"]
    settings = [f"word={word}", "timing=variable", *(f"{key}={row[key]}" for key in ALGORITHMS)]
    curve = openssl.curve("sect113r1") if row["scalar"] == "halving" else openssl.SMALL_KOBLITZ
    built = sources(curve, target, *settings)
    assert all(getattr(built.kernel.choices, key).name == row[key] for key in ALGORITHMS)
    with built.start() as session:
        checks.check_products(
            session, curve.name, [curve.order - 1, checks.random_scalar(curve.name)]
        )
