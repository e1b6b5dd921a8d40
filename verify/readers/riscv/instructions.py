"""The meaning of RV32 instructions.

The meanings are trusted, so the tests compare each with an emulator on random and edge states.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial, reduce

from curvesmith.verify.readers.riscv.operands import TWELVE_BITS
from curvesmith.verify.symbolic.terms import (
    PLACEMENT,
    Op,
    Term,
    add,
    and_,
    below,
    bits,
    carryless_mul,
    choose,
    concat,
    const,
    equal,
    extract,
    invert,
    is_zero,
    mul,
    or_,
    pieces,
    resize,
    same,
    shift_by,
    shift_left,
    shift_right,
    sub,
    top_bit,
    xor,
)

Binary = Callable[[Term, Term], Term]

# Two instructions in a row take the two halves of one product.
_carryless = lru_cache(maxsize=1)(carryless_mul)


def _less(a: Term, b: Term) -> Term:
    sign = const(1 << 31, 32)
    return below(xor(a, sign), xor(b, sign))


def _sum(a: Term, b: Term) -> Term:
    """The proof over the integers must see a sum and its carry as two parts of one number."""
    if (a.depends | b.depends) & PLACEMENT:
        return add(a, b)
    return extract(add(resize(a, 33), resize(b, 33)), 0, 32)


def _set_if_below(a: Term, b: Term) -> Term:
    """A sum is below one of its terms just when it has carried."""
    whole = a.args[0] if a.op is Op.EXTRACT and a.detail == 0 else a
    is_sum = whole.op is Op.ADD and whole.width == 33 and not any(t.ones >> 32 for t in whole.args)
    if is_sum and any(_are_alike(extract(term, 0, 32), b) for term in whole.args):
        return resize(extract(whole, 32, 1), 32)
    return resize(below(a, b), 32)


def _are_alike(a: Term, b: Term) -> bool:
    if a.op is b.op is Op.CONCAT and len(a.args) == len(b.args):
        return all(x.width == y.width and same(x, y) for x, y in zip(a.args, b.args, strict=True))
    return same(a, b)


def _shift(shift: Callable[[Term, int], Term]) -> Binary:
    return lambda a, count: shift_by(shift, a, resize(count, 5))


def _rotate_right(a: Term, count: int) -> Term:
    count %= 32
    return concat([extract(a, count, 32 - count), extract(a, 0, count)]) if count else a


def _product(low: int, a_signed: bool = False, b_signed: bool = False) -> Binary:
    return lambda a, b: extract(mul(resize(a, 64, a_signed), resize(b, 64, b_signed)), low, 32)


def _leading_zeros(a: Term) -> Term:
    return choose(is_zero(a), const(32, 32), xor(top_bit(a), const(31, 32)))


_BASE: Mapping[str, Binary] = {
    "add": _sum,
    "sub": sub,
    "and": and_,
    "or": or_,
    "xor": xor,
    "sll": _shift(shift_left),
    "srl": _shift(shift_right),
    "sra": _shift(partial(shift_right, signed=True)),
    "slt": lambda a, b: resize(_less(a, b), 32),
    "sltu": _set_if_below,
    "mul": _product(0),
    "mulh": _product(32, True, True),
    "mulhsu": _product(32, True),
    "mulhu": _product(32),
}
_ZBB: Mapping[str, Binary] = {
    "andn": lambda a, b: and_(a, invert(b)),
    "orn": lambda a, b: or_(a, invert(b)),
    "xnor": lambda a, b: invert(xor(a, b)),
    "min": lambda a, b: choose(_less(a, b), a, b),
    "max": lambda a, b: choose(_less(a, b), b, a),
    "minu": lambda a, b: choose(below(a, b), a, b),
    "maxu": lambda a, b: choose(below(a, b), b, a),
    "ror": _shift(_rotate_right),
    "rol": _shift(lambda a, count: _rotate_right(a, -count)),
}
_ZBC: Mapping[str, Binary] = {
    "clmul": lambda a, b: extract(_carryless(a, b), 0, 32),
    "clmulr": lambda a, b: extract(_carryless(a, b), 31, 32),
    "clmulh": lambda a, b: extract(_carryless(a, b), 32, 32),
}
BINARY = {**_BASE, **_ZBB, **_ZBC}

# The instruction that takes the same number from a register, and the numbers allowed.
IMMEDIATE = {
    **{f"{name}i": (name, TWELVE_BITS) for name in ("add", "and", "or", "xor", "slt")},
    "sltiu": ("sltu", TWELVE_BITS),
    **{f"{name}i": (name, range(32)) for name in ("sll", "srl", "sra", "ror")},
}

_ZBB_UNARY: Mapping[str, Callable[[Term], Term]] = {
    "clz": _leading_zeros,
    "ctz": lambda a: _leading_zeros(concat(bits(a)[::-1])),
    "cpop": lambda a: reduce(add, (resize(digit, 32) for digit in bits(a))),
    "sext.b": lambda a: resize(resize(a, 8), 32, signed=True),
    "sext.h": lambda a: resize(resize(a, 16), 32, signed=True),
    "zext.h": lambda a: resize(resize(a, 16), 32),
    "rev8": lambda a: concat(pieces(a, 8)[::-1]),
    "orc.b": lambda a: concat(resize(invert(is_zero(b)), 8, signed=True) for b in pieces(a, 8)),
}
UNARY: Mapping[str, Callable[[Term], Term]] = {
    "mv": lambda a: a,
    "not": invert,
    "neg": lambda a: sub(const(0, 32), a),
    "seqz": lambda a: resize(is_zero(a), 32),
    "snez": lambda a: resize(invert(is_zero(a)), 32),
    **_ZBB_UNARY,
}

# The bytes that each moves, and whether it extends their sign.
LOADS = {"lw": (4, False), "lhu": (2, False), "lh": (2, True), "lbu": (1, False), "lb": (1, True)}
STORES = {"sw": 4, "sh": 2, "sb": 1}

_TESTS: Mapping[tuple[str, str], Binary] = {
    ("beq", "bne"): equal,
    ("blt", "bge"): _less,
    ("bgt", "ble"): lambda a, b: _less(b, a),
    ("bltu", "bgeu"): below,
    ("bgtu", "bleu"): lambda a, b: below(b, a),
}
# Each branch's test, and the outcome on which it is taken.
BRANCHES = {name: (test, not i) for pair, test in _TESTS.items() for i, name in enumerate(pair)}
ON_ZERO = {f"{name}z": name for name in BRANCHES if not name.endswith("u")}

EXTENSION_OF = dict.fromkeys((*_ZBB, *_ZBB_UNARY, "rori"), "zbb") | dict.fromkeys(_ZBC, "zbc")

_OTHERS = ("nop", "li", "lui", "lla", "j", "jal", "jr", "call", "ret")
MNEMONICS = frozenset().union(BINARY, IMMEDIATE, UNARY, LOADS, STORES, BRANCHES, ON_ZERO, _OTHERS)
