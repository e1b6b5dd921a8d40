"""An affine table of odd multiples, with one inversion for each doubling of its length.

After Cohen, Miyaji and Ono: 2P; then 3P and 4P; then 5P, 7P and 8P; and so on. The divisions of
a round share their inversion, by Montgomery's trick.
"""

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.oef.points import affine
from curvesmith.generator.algorithms.points.layout import Layout
from curvesmith.generator.algorithms.points.lowering import routine_of, store
from curvesmith.generator.algorithms.scalars.digits import Digits
from curvesmith.generator.algorithms.scalars.tables import Table
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    Copy,
    For,
    Parameter,
    Routine,
    Statement,
    invoke,
)
from curvesmith.generator.passes.temporaries import lower_formula


def affine_table(layout: Layout, digits: Digits) -> Table:
    """A tiny order puts infinity in the table, which only the general additions can make."""
    is_finite = layout.curve.order > digits.largest + 1
    return (_SharingTable if is_finite else Table)(layout, digits, layout.affine)


def whole_table(layout: Layout, digits: Digits) -> Table:
    """Without a table, the point itself serves, and that is affine."""
    return Table(layout, digits, layout.whole if digits.largest > 1 else layout.affine)


class _SharingTable(Table):
    def filling(self) -> list[Routine]:
        layout, pair = self.layout, self.shape
        # The routines below take an affine step, so `work` has room only for the inverse.
        inverse = "&work->x"
        body: list[Statement] = [pair.copy("&table[0]", "p"), pair.copy("&step", "p")]
        body.append(invoke("table_extend", "table", "&step", inverse, 0))
        for count in (1 << i for i in range(self.length.bit_length() - 1)):
            body += [
                Comment(f"from step = {2 * count}p, the multiples up to {4 * count - 1}p"),
                invoke("affine_double_by", "&step", inverse),
                invoke("table_extend", "table", "&step", inverse, count),
            ]
        fill = Routine(
            "table_fill",
            f"table[i] = (2i + 1) p, for i below {self.length}",
            (pair.output("table"), layout.whole.output("work"), pair.input("p")),
            body,
            method="Clobbers work. No divisor is 0, since the order of p is above "
            f"{2 * self.length}.",
            locals=(pair.local("step"),),
        )
        return [_gather(layout), _scatter(layout), _double_by(layout), _extend(layout), fill]


def _extend(layout: Layout) -> Routine:
    pair = layout.affine
    backwards: list[Statement] = [
        Assign("j", "count - 1 - i", "const unsigned"),
        invoke("table_scatter", "&table[count + j]", "inverse", "&table[j]", "step"),
    ]
    gather = invoke("table_gather", "&table[count + i].x", "inverse", "&table[i]", "step")
    body: list[Statement] = [
        invoke("fe_add", "inverse", "&step->y", "&step->y"),
        For("i", "count", [gather]),
        invoke("fe_inv", "inverse", "inverse"),
        For("i", "count", backwards),
    ]
    parameters = (
        pair.output("table"),
        pair.input("step"),
        layout.names.output("inverse"),
        Parameter("unsigned ", "count"),
    )
    summary = "table[count + i] = table[i] + step for i below count, and inverse = 1 / 2y of step"
    method = (
        "It inverts the product of all the divisors. The new entries hold the partial products."
    )
    return Routine("table_extend", summary, parameters, body, method=method)


def _gather(layout: Layout) -> Routine:
    names, pair, curve = layout.names, layout.affine, Coefficients.of(layout.curve)
    p, q = pair.traced(curve, "p"), pair.traced(curve, "q")
    lowered = lower_formula({"product": curve.formula.input("product") * (q.x - p.x)})
    parameters = names.output("before"), names.output("product"), pair.input("p"), pair.input("q")
    summary = "before = product, and then product takes in the divisor of p + q"
    return routine_of("table_gather", summary, parameters, lowered, [Copy("before", "product")])


def _scatter(layout: Layout) -> Routine:
    pair, curve = layout.affine, Coefficients.of(layout.curve)
    r, p, q = (pair.traced(curve, name) for name in "rpq")
    inverse = curve.formula.input("inverse")
    own, rest = inverse * r.x, inverse * (q.x - p.x)
    total = affine.on_line(p, q.x, (q.y - p.y) * own)
    lowered = lower_formula({**pair.outputs("r", total), "inverse": rest})
    parameters = pair.output("r"), layout.names.output("inverse"), pair.input("p"), pair.input("q")
    method = "Needs inverse = 1 / (before * (q->x - p->x)), where before is in r->x."
    summary = "r = p + q, and inverse = 1 / before"
    return routine_of("table_scatter", summary, parameters, lowered, method=method)


def _double_by(layout: Layout) -> Routine:
    pair, curve = layout.affine, Coefficients.of(layout.curve)
    doubled = affine.tangent(pair.traced(curve, "p"), curve.formula.input("inverse"), curve)
    parameters = pair.output("p"), layout.names.input("inverse")
    summary = "p = 2p, given inverse = 1 / 2y"
    return routine_of("affine_double_by", summary, parameters, store(pair, "p", doubled))
