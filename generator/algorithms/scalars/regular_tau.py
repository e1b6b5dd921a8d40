"""tau-adic windows in constant time: no digit is 0, so every turn of the loop is alike."""

from dataclasses import dataclass, replace

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.points import branch_free
from curvesmith.generator.algorithms.points.branch_free import HIDDEN_BIT
from curvesmith.generator.algorithms.points.koblitz import frobenius_name
from curvesmith.generator.algorithms.points.layout import Layout
from curvesmith.generator.algorithms.renaming import renamed
from curvesmith.generator.algorithms.scalars import tau_table
from curvesmith.generator.algorithms.scalars.loops import clobbering, multiplication
from curvesmith.generator.algorithms.scalars.tau_digits import Alphabet, Expansion
from curvesmith.generator.algorithms.scalars.tau_recoding import Recoder
from curvesmith.generator.algorithms.vector import scans
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    For,
    Local,
    Parameter,
    Routine,
    Statement,
    apart,
    invoke,
)
from curvesmith.generator.machine import Machine
from curvesmith.generator.options import may_index
from curvesmith.generator.passes.temporaries import lower_formula
from curvesmith.model import Kernel


@dataclass(frozen=True)
class Secrecy:
    """What the target lets constant-time code do."""

    machine: Machine
    scans: bool  # whether the address of an entry must not depend on the scalar

    @classmethod
    def of(cls, kernel: Kernel, machine: Machine) -> "Secrecy | None":
        """Going straight to an entry takes a secret address, and a multiply to find it."""
        if kernel.choices.timing == "variable":
            return None
        return cls(machine, not (may_index(kernel) and machine.secret_factor))


def multiply(layout: Layout, window: int, secrecy: Secrecy) -> list[Routine]:
    """`point_multiply`, and the routines under it."""
    expansion = Expansion.of(layout.curve, window)
    alphabet, (additions, calls) = expansion.alphabet, branch_free.for_secrets(layout)
    on_points = [
        *additions,
        *tau_table.filling(layout, tuple(alphabet.values)),
        _select(layout, alphabet, secrecy),
        _loop(layout, expansion),
        _multiply(layout, alphabet.entries),
    ]
    return [
        *Recoder.of(layout.names, expansion, secrecy.machine).routines(),
        *(replace(renamed(routine, calls), types=layout.types) for routine in on_points),
    ]


def _multiply(layout: Layout, entries: int) -> Routine:
    body: list[Statement] = [
        # In one frame, their locals would share slots badly, and take more stack than either's.
        apart("tau_table_fill", "table", "r", "p"),
        apart("tau_horner", "r", "k", "table", "p"),
    ]
    method = "The digits and what makes the table take turns on the stack."
    table = layout.affine.local("table", entries)
    return clobbering(multiplication(layout, body, method, table), layout)


def _loop(layout: Layout, expansion: Expansion) -> Routine:
    pair, alphabet, length = layout.affine, expansion.alphabet, expansion.length
    # A formula that is right for equal points serves until the sum so far can be infinite.
    last = max(expansion.exceptional - branch_free.is_unified(layout), 0)

    def select(entry: str, position: int | str) -> Statement:
        return invoke("tau_select", entry, "table", f"digits[{position}]")

    def steps(top: int, count: int, addition: str) -> list[Statement]:
        turn: list[Statement] = [
            select("entry", f"{top} - i" if count > 1 else top),
            invoke(frobenius_name(alphabet.shift), "r"),
            invoke(addition, "r", "entry"),
        ]
        return [For("i", count, turn)] if count > 1 else turn * count

    left, stack = length - 1, [Local("uint8_t", "digits", length, length)]
    start = [select("entry", left), layout.convert(layout.whole, "r", pair, "entry")]
    if tau_table.sums_affine_points(layout, alphabet.entries) and left > expansion.exceptional:
        left -= 1
        stack.append(pair.local("top"))
        start = [
            select("&top", left + 1),
            *tau_table.repeated(invoke("affine_frobenius", "&top"), alphabet.shift),
            select("entry", left),
            invoke("point_sum_distinct", "r", "&top", "entry"),
        ]
    body: list[Statement] = [
        invoke("tau_recode", "digits", "k"),
        *start,
        *steps(left - 1, left - last, "point_add_distinct"),
        *[Comment("from here on, the addition has more cases")] * (last > 0),
        *steps(last - 1, last, "point_add_complete"),
    ]
    method = (
        f"{length} odd digits in powers of tau^{alphabet.shift}, whatever k is. Before the last "
        f"{expansion.exceptional}, the sum and the difference of the two multiples that are added "
        "are odd and have norms below n, so their x differ. Clobbers entry."
    )
    k = layout.names.bytes_in("k", "SCALAR_BYTES")
    parameters = layout.whole.output("r"), k, pair.input("table"), pair.output("entry")
    summary = "r = k table[0], for k in 1 .. n - 1"
    return Routine("tau_horner", summary, parameters, body, method=method, locals=tuple(stack))


def _select(layout: Layout, alphabet: Alphabet, secrecy: Secrecy) -> Routine:
    pair, entries = layout.affine, alphabet.entries
    fetch: list[Statement] = [pair.copy("entry", "&table[index]")]
    if secrecy.scans and entries in scans.lengths(secrecy.machine):
        fetch = [invoke(scans.name_of(entries), "entry", "table", "(uint8_t)index")]
    elif secrecy.scans:
        turn = [
            Assign("is_wanted", "(uint8_t)((((i ^ index) - 1u) >> 8) & 1u)", HIDDEN_BIT),
            *pair.move_if("entry", "&table[i]", "is_wanted"),
        ]
        fetch = [
            Comment("every entry is read, so no address depends on the digit"),
            pair.copy("entry", "&table[0]"),
            For("i", entries, turn, start=1),
        ]
    entry = pair.traced(Coefficients.of(layout.curve), "entry")
    negation = lower_formula({"&opposite": layout.system.negated_y(entry)})
    body = [
        Assign(
            "is_negative", f"(uint8_t)(((digit >> {alphabet.shift - 1}) & 1u) ^ 1u)", HIDDEN_BIT
        ),
        Assign("index", f"(digit ^ (0u - is_negative)) & {entries - 1}u", "const unsigned"),
        *fetch,
        *negation.body,
        invoke("fe_cmov", "&entry->y", "&opposite", "is_negative"),
    ]
    parameters = pair.output("entry"), pair.input("table"), Parameter("uint8_t ", "digit")
    summary = (
        f"entry = table[digit - {entries}], or -table[{entries - 1} - digit] for a lesser digit"
    )
    return Routine("tau_select", summary, parameters, body, ("opposite", *negation.temporaries))
