"""The points of tau-adic digits: a step for each, and one inversion for all."""

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.points.layout import Layout
from curvesmith.generator.algorithms.points.lowering import routine_of, store
from curvesmith.generator.algorithms.scalars.tau import Number, Ring, spell
from curvesmith.generator.algorithms.scalars.tau_steps import Step, steps
from curvesmith.generator.ir.routines import (
    Comment,
    Copy,
    For,
    Local,
    Routine,
    Statement,
    invoke,
)

# With fewer entries the code of an addition of two affine points is not worth its flash.
_MANY_ENTRIES = 8


def sums_affine_points(layout: Layout, entries: int) -> bool:
    """Whether `point_sum_distinct` adds two affine points, and not the mixed addition."""
    return entries >= _MANY_ENTRIES and not layout.is_affine


def steps_for(layout: Layout, digits: tuple[Number, ...]) -> tuple[Step, ...] | None:
    return steps(Ring.of(layout.curve), digits, layout.system.conjugate is not None)


def filling(layout: Layout, digits: tuple[Number, ...]) -> list[Routine]:
    """Until the inversion, the table holds the x and y of each sum, and an array its z."""
    whole, pair, sums = layout.whole, layout.affine, len(digits) - 1
    taken = steps_for(layout, digits)
    assert taken
    body: list[Statement] = [pair.copy("&table[0]", "p")]
    body += [invoke(pair.negate, "p")] * any(step.sign < 0 for step in taken)
    in_work = None
    for step in taken:
        entry, z = _places(step.entry)
        body += [
            Comment(f"entry {step.entry} is ({spell(step.value)}) p"),
            *_take(layout, step, step.source == in_work, sums_affine_points(layout, len(digits))),
            pair.copy(entry, "work")
            if layout.is_affine
            else invoke("point_split", entry, z, "work"),
        ]
        in_work = step.entry
    under, stack = list[Routine](), list[Local]()
    if not layout.is_affine:
        body.append(invoke("points_to_affine", "&table[1]", "z", *("work", "p") * _borrows(sums)))
        stack.append(_elements(layout, "z", sums))
        under = [*_moves(layout), _scale(layout), _to_affine(layout, sums)]
    opposites = [step.entry for step in taken if step.value != digits[step.entry]]
    body += [invoke(pair.negate, f"&table[{entry}]") for entry in opposites]
    fill = Routine(
        "tau_table_fill",
        f"table = the multiples of p for {len(digits)} digits; the others are their opposites",
        (pair.output("table"), whole.output("work"), pair.output("p")),
        body,
        method="Clobbers work and p.",
        locals=tuple(stack),
    )
    return [*under, fill]


def _places(entry: int) -> tuple[str, str]:
    return f"&table[{entry}]", f"&z[{entry - 1}]"


def _take(layout: Layout, step: Step, is_at_hand: bool, sums_affine: bool) -> list[Statement]:
    """Leaves the step's point in `work`. Where a step subtracts, `p` holds the opposite."""
    second, (source, z) = "&table[0]" if step.sign > 0 else "p", _places(step.source)
    if step.sign and step.source == 0 and sums_affine:
        entry, _ = _places(step.entry)
        return [
            layout.affine.copy(entry, source),
            *repeated(invoke("affine_frobenius", entry), step.power),
            invoke("point_sum_distinct", "work", entry, second),
        ]
    start = layout.convert(layout.whole, "work", layout.affine, source)
    if step.source and not layout.is_affine:
        start = invoke("point_join", "work", source, z)
    change: list[Statement] = [invoke("point_conjugate", "work")]
    if step.sign:
        shift = repeated(invoke("point_frobenius", "work"), step.power)
        change = [*shift, invoke("point_add_distinct", "work", second)]
    return change if is_at_hand else [start, *change]


def repeated(call: Statement, times: int) -> list[Statement]:
    return [For("j", times, [call])] if times > 2 else [call] * times


def _elements(layout: Layout, name: str, count: int) -> Local:
    return Local(layout.names.element, name, count * layout.element_bytes, count)


def _moves(layout: Layout) -> list[Routine]:
    whole, pair, names = layout.whole, layout.affine, layout.names
    pairs = list(zip(whole.members("p"), (*pair.members("xy"), "z"), strict=True))
    return [
        Routine(
            "point_join",
            "p has the x and y of xy, and this z",
            (whole.output("p"), pair.input("xy"), names.input("z")),
            [Copy(member, part) for member, part in pairs],
        ),
        Routine(
            "point_split",
            "xy and z take the members of p",
            (pair.output("xy"), names.output("z"), whole.input("p")),
            [Copy(part, member) for member, part in pairs],
        ),
    ]


def _scale(layout: Layout) -> Routine:
    pair, curve = layout.affine, Coefficients.of(layout.curve)
    p = pair.traced(curve, "p")._replace(z=curve.formula.input("inverse") ** -1)
    lowered = store(pair, "p", layout.system.normalise(p))
    parameters = pair.output("p"), layout.names.input("inverse")
    return routine_of(
        "point_scale", "makes p affine, given the inverse of its z", parameters, lowered
    )


def _to_affine(layout: Layout, count: int) -> Routine:
    """`count` is odd. The stack is deepest here, so two idle points lend their members."""
    parameters = layout.affine.output("p"), layout.names.input("z")
    lenders = {"work": layout.whole, "spare": layout.affine} if _borrows(count) else {}
    lent = [member for name, shape in lenders.items() for member in shape.members(name)]
    own = max(count - 1, 1) - len(lent)
    places = [*lent, *(f"&products[{i}]" for i in range(own))]
    product, inverse = ["&z[0]", *places], places[-1]  # of z[0] .. z[i]
    # Written out: a compiler finds the places of a loop that counts down with its multiplier.
    body: list[Statement] = [
        *(invoke("fe_mul", product[i], product[i - 1], f"&z[{i}]") for i in range(1, count)),
        Comment("this becomes the inverse of each z that is not yet taken off"),
        invoke("fe_inv", inverse, product[count - 1]),
    ]
    for at in reversed(range(1, count)):
        single = product[max(at - 1, 1)]
        body += [
            invoke("fe_mul", single, product[at - 1], inverse),
            invoke("fe_mul", inverse, inverse, f"&z[{at}]"),
            invoke("point_scale", f"&p[{at}]", single),
        ]
    body.append(invoke("point_scale", "&p[0]", inverse))
    return Routine(
        "points_to_affine",
        f"makes p[i] affine for i below {count}: it is finite, and its z is z[i]",
        (*parameters, *(shape.output(name) for name, shape in lenders.items())),
        body,
        method="Montgomery's trick: one inversion serves them all."
        + " Clobbers work and spare." * bool(lenders),
        locals=(_elements(layout, "products", own),),
    )


def _borrows(count: int) -> bool:
    """Whether the shared inversion has a use for all five members of two points."""
    return count > 5
