"""Products of residues, and the inverse by Fermat's theorem."""

import re

from curvesmith.generator.algorithms.order.arithmetic import PRODUCT
from curvesmith.generator.algorithms.order.layout import Layout, operand, output
from curvesmith.generator.ir.routines import (
    Assign,
    Clear,
    Comment,
    Copy,
    Data,
    For,
    If,
    Names,
    Routine,
    Statement,
    invoke,
)

_WINDOW = 3
_LONGEST_FOR_A_TABLE = 24  # words of 8 bits; beyond it the window is a bit shorter, to save stack
_CHOICE_BITS = 3  # of a step of the chain. The others count its squarings
_MOST_SQUARINGS = 0xFF >> _CHOICE_BITS


def multiply(names: Names, layout: Layout) -> Routine:
    each = layout.limb // layout.machine.word
    digit = "b->w + i" if each == 1 else f"b->w + {each} * i"
    body: list[Statement] = [
        Clear("&t", "sizeof t"),
        For("i", layout.limbs, [invoke(layout.step, "&t", "a", digit)]),
        Copy("r", "&t"),
    ]
    return Routine(
        "sc_mul",
        PRODUCT,
        (output(names, "r"), operand(names, "a"), operand(names, "b")),
        body,
        method="b need not be below n. r may alias a or b.",
        locals=(layout.local(names, "t"),),
    )


def invert(names: Names, layout: Layout) -> Routine:
    window = _WINDOW - (layout.machine.word == 8 and layout.words > _LONGEST_FOR_A_TABLE)
    first, steps = _chain(layout.order - 2, window)
    odd = max(first, *(power for _, power in steps), 1) // 2 + 1
    body: list[Statement] = [Comment("odd[i] = a^(2i + 1)"), Copy("&odd[0]", "a")]
    if odd > 1:
        body += [
            invoke("sc_mul", "r", "&odd[0]", "&odd[0]"),
            For("i", odd, [invoke("sc_mul", "&odd[i]", "&odd[i - 1]", "r")], start=1),
        ]
    body.append(Copy("r", f"&odd[{first // 2}]"))
    squarings, products = sum(count for count, _ in steps), sum(power > 0 for _, power in steps)
    chain = Data(
        "sc_inv_chain",
        f"Steps to the power n - 2: square entry >> {_CHOICE_BITS} times, then multiply by "
        "a^(2j - 1) if its low bits j are not 0.",
        tuple(count << _CHOICE_BITS | (power + 1) // 2 for count, power in steps),
    )
    if steps:
        entry, square = f"{names.symbol(chain.name)}[i]", invoke("sc_mul", "r", "r", "r")
        product = invoke("sc_mul", "r", "r", "&odd[choice - 1]")
        turn: list[Statement] = [
            Assign("squarings", f"{entry} >> {_CHOICE_BITS}", "const unsigned"),
            Assign("choice", f"{entry} & {(1 << _CHOICE_BITS) - 1}u", "const unsigned"),
            For("j", "squarings", [square], turns=squarings / len(steps)),
            If("choice != 0", [product], chance=products / len(steps)),
        ]
        body.append(For("i", len(steps), turn))
    return Routine(
        "sc_inv",
        "r = 1 / a mod n, and 0 for 0",
        (output(names, "r"), operand(names, "a")),
        body,
        data=(chain,) if steps else (),
        method=f"a^(n - 2), in {squarings + products + odd * (odd > 1)} products that n alone "
        "decides. r may alias a.",
        locals=(layout.local(names, "odd", odd),),
    )


def _chain(exponent: int, window: int) -> tuple[int, list[tuple[int, int]]]:
    """Sliding windows over an odd exponent: the first, then the bits and the value of each."""
    first, *runs = re.findall(f"0*1(?:[01]{{0,{window - 2}}}1)?", f"{exponent:b}")
    steps = []
    for run in runs:
        idle, rest = divmod(len(run) - 1, _MOST_SQUARINGS)
        steps += [*[(_MOST_SQUARINGS, 0)] * idle, (rest + 1, int(run, 2))]
    return int(first, 2), steps
