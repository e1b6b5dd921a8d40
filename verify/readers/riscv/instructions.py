"""The meaning of RV32 instructions.

The meanings are trusted, so the tests compare each with an emulator on random and edge states.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial, reduce

from curvesmith.verify.readers.riscv.operands import TWELVE_BITS
from curvesmith.verify.symbolic.terms import (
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


def _shift(shift: Callable[[Term, int], Term]) -> Binary:
    return lambda a, count: shift_by(shift, a, resize(count, 5))


def _rotate_right(a: Term, count: int) -> Term:
    count %= 32
    return concat([extract(a, count, 32 - count), extract(a, 0, count)]) if count else a


def _high_product(a_signed: bool, b_signed: bool) -> Binary:
    return lambda a, b: extract(mul(resize(a, 64, a_signed), resize(b, 64, b_signed)), 32, 32)


def _leading_zeros(a: Term) -> Term:
    return choose(is_zero(a), const(32, 32), xor(top_bit(a), const(31, 32)))


_BASE: Mapping[str, Binary] = {
    "add": add,
    "sub": sub,
    "and": and_,
    "or": or_,
    "xor": xor,
    "sll": _shift(shift_left),
    "srl": _shift(shift_right),
    "sra": _shift(partial(shift_right, signed=True)),
    "slt": lambda a, b: resize(_less(a, b), 32),
    "sltu": lambda a, b: resize(below(a, b), 32),
    "mul": mul,
    "mulh": _high_product(True, True),
    "mulhsu": _high_product(True, False),
    "mulhu": _high_product(False, False),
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
