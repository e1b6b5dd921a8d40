"""Bucket j sums the points whose digit is 2j + 1, and the opposites of those with -(2j + 1).

A bucket's multiple has a coefficient of -1, 0 or 1 at each digit's place. So until the very last
addition, the sum and the difference of two operands are smaller than n, and are 0 only if both
operands are. An empty bucket is then the one special case. A spare point follows the buckets, for
the one that is being added to.
"""

from collections.abc import Callable

from curvesmith.generator.algorithms.formulas import Coefficients
from curvesmith.generator.algorithms.points.branch_free import HIDDEN_BIT
from curvesmith.generator.algorithms.points.layout import Layout, Shape
from curvesmith.generator.algorithms.points.lowering import is_zero, routine_of, store
from curvesmith.generator.algorithms.points.system import point_of
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    For,
    Parameter,
    Routine,
    Statement,
    invoke,
)
from curvesmith.generator.passes.temporaries import Lowered

_DIGIT = Parameter("uint8_t ", "bits")


def routines(layout: Layout, window: int, scans: bool) -> list[Routine]:
    """`scans` says that the address of a bucket must not depend on the scalar."""
    count = 1 << window - 1
    return [
        _add_mixed(layout),
        _add_whole(layout),
        _from_finite(layout),
        _copy(layout),
        _put(layout, count, scans),
        _start(layout, count),
        _add(layout, window, scans),
        _total(layout, count),
    ]


def _sum(layout: Layout, result: str, second: Shape) -> Lowered:
    curve = Coefficients.of(layout.curve)
    p, q = layout.whole.traced(curve, "p"), layout.operand(second, curve, "q")
    return store(layout.whole, result, point_of(layout.system.add(p, q, curve)), fuse=True)


def _add_mixed(layout: Layout) -> Routine:
    whole, pair = layout.whole, layout.affine
    first = [Assign("is_empty", is_zero(whole.marker("p")), HIDDEN_BIT)]
    last = [
        Comment("a z of 0 has stayed so"),
        *pair.move_if("p", "q", "is_empty"),
        invoke("fe_add_bit", whole.marker("p"), whole.marker("p"), "is_empty"),
    ]
    summary = "p = p + q, where q is finite, and p is infinite or has another x"
    parameters, total = (whole.output("p"), pair.input("q")), _sum(layout, "p", pair)
    return routine_of("point_add_mixed_masked", summary, parameters, total, first, last=last)


def _add_whole(layout: Layout) -> Routine:
    whole, total = layout.whole, _sum(layout, "&sum", layout.whole)
    body = [
        *total.body,
        Assign("p_is_infinite", is_zero(whole.marker("p")), HIDDEN_BIT),
        Assign("q_is_infinite", is_zero(whole.marker("q")), HIDDEN_BIT),
        Assign("q_is_finite", "(uint8_t)(q_is_infinite ^ 1u)", HIDDEN_BIT),
        *whole.move_if("&sum", "q", "p_is_infinite"),
        *whole.move_if("p", "&sum", "q_is_finite"),
    ]
    return Routine(
        "point_add_masked",
        "p = p + q, where either is infinite, or their x differ",
        (whole.output("p"), whole.input("q")),
        body,
        total.temporaries,
        locals=(whole.local("sum"),),
    )


def _copy(layout: Layout) -> Routine:
    whole = layout.whole
    pairs = zip(whole.members("r"), whole.members("p"), strict=True)
    body = [invoke("fe_copy", *pair) for pair in pairs]
    return Routine("point_copy", "r = p", (whole.output("r"), whole.input("p")), body)


def _is_wanted() -> Statement:
    return Assign("is_wanted", "(uint8_t)((((i ^ index) - 1u) >> 8) & 1u)", HIDDEN_BIT)


def _fetch(layout: Layout, count: int, scans: bool) -> list[Statement]:
    whole, spare = layout.whole, f"&buckets[{count}]"
    if not scans:
        return [invoke("point_copy", spare, "&buckets[index]")]
    return [
        Comment("every bucket is read, so no address depends on the digit"),
        whole.copy(spare, "&buckets[0]"),
        For("i", count, [_is_wanted(), *whole.move_if(spare, "&buckets[i]", "is_wanted")], start=1),
    ]


def _put(layout: Layout, count: int, scans: bool) -> Routine:
    """A store at a secret address would keep a linked image from being checked."""
    whole = layout.whole
    move: list[Statement] = [
        Assign("source", f"i + ({count}u - i) * is_wanted", "const unsigned"),
        invoke("point_copy", "&buckets[i]", "&buckets[source]"),
    ]
    if scans:
        move = whole.move_if("&buckets[i]", f"&buckets[{count}]", "is_wanted")
    return Routine(
        "bucket_put",
        f"buckets[index] = buckets[{count}]",
        (whole.output("buckets"), Parameter("unsigned ", "index")),
        [For("i", count, [_is_wanted(), *move])],
        method="Every bucket is written, so the address of no store depends on the index.",
    )


def _from_finite(layout: Layout) -> Routine:
    whole, pair = layout.whole, layout.affine
    lifted = store(whole, "r", layout.operand(pair, Coefficients.of(layout.curve), "p"))
    parameters = whole.output("r"), pair.input("p")
    return routine_of("point_from_finite", "r = p, which is finite", parameters, lifted)


def _start(layout: Layout, count: int) -> Routine:
    whole, pair = layout.whole, layout.affine
    body = [
        invoke("point_from_finite", f"&buckets[{count}]", "p"),
        invoke("bucket_put", "buckets", "bits"),
    ]
    return Routine(
        "bucket_start",
        f"puts p in the bucket for the digit 2 bits + 1, where bits < {count} and all are empty",
        (whole.output("buckets"), pair.input("p"), _DIGIT),
        body,
    )


def _add(layout: Layout, window: int, scans: bool) -> Routine:
    whole, pair, count = layout.whole, layout.affine, 1 << window - 1
    body = [
        Assign("is_negative", f"(uint8_t)(((bits >> {window - 1}) & 1u) ^ 1u)", HIDDEN_BIT),
        Assign("index", f"(bits ^ (0u - is_negative)) & {count - 1}u", "const unsigned"),
        pair.copy("&entry", "p"),
        invoke("fe_add_bit", "&entry.y", "&entry.y", "is_negative"),
        *_fetch(layout, count, scans),
        invoke("point_add_mixed_masked", f"&buckets[{count}]", "&entry"),
        invoke("bucket_put", "buckets", "index"),
    ]
    return Routine(
        "bucket_add",
        f"adds p or -p to the bucket for the digit 2 bits - {2 * count - 1}",
        (whole.output("buckets"), pair.input("p"), _DIGIT),
        body,
        locals=(pair.local("entry"),),
    )


def _total(layout: Layout, count: int) -> Routine:
    """Horner's rule on the bits of j. The last bucket holds the sum for the bits so far."""
    total, body, half = f"&buckets[{count - 1}]", list[Statement](), count // 2

    def add(target: Callable[[int | str], str], stop: int) -> list[Statement]:
        if stop - half > 1:
            return [For("i", stop, [invoke("point_add_masked", target("i"), "&buckets[i]")], half)]
        return [invoke("point_add_masked", target(i), f"&buckets[{i}]") for i in range(half, stop)]

    def below(i: int | str) -> str:
        return f"&buckets[{i - half if isinstance(i, int) else f'{i} - {half}'}]"

    while half:
        body += [
            Comment(f"each j from {half} up gives {half} of itself to the total"),
            *add(below, 2 * half),
            *add(lambda _: total, min(2 * half, count - 1)),
            invoke("point_double", total),
        ]
        half //= 2
    body += [
        Comment("only this addition can meet equal points"),
        invoke("point_ladder_step", total, "&buckets[0]"),
    ]
    summary = "buckets[0] = the sum of (2j + 1) buckets[j]; it clobbers the others"
    return Routine("buckets_total", summary, (layout.whole.output("buckets"),), body)
