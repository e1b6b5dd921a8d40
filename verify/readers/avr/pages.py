"""Finds the byte that an aligned address means, in the stack or in a prepared table."""

from curvesmith.verify.readers.assembly.addresses import AddressSpace, Stack
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.memory import Address
from curvesmith.verify.symbolic.overlays import PAGE, Overlaid, Pages
from curvesmith.verify.symbolic.terms import PLACEMENT, Op, Term
from curvesmith.verify.trouble import UnreadableError


class PagedStack(Stack, Overlaid):
    """To release any byte that the aligned part may lie in destroys that part."""

    def move(self, top: int) -> None:
        if self.pages:
            self.pages.lose(self.top, top)
        super().move(top)


def aligned(whole: Overlaid, memory: AddressSpace, low: Term, high: Term) -> Address:
    """`high` is that of an address in `whole`, and `low` does not depend on where that lies."""
    start = memory.starts[whole]
    if whole.pages is None:
        whole.pages = Pages(whole, _phase(high, start))
    shifted = terms.add(start, terms.const(whole.pages.phase, 16))
    page = memory.enumerate(terms.sub(high, terms.extract(shifted, 8, 8)))
    if page.selector is not None:
        raise UnreadableError("the page of an aligned address depends on the inputs")
    within = memory.enumerate(terms.resize(low, 16))
    offsets = tuple(page.values[0] * PAGE + value for value in within.values)
    return Address(whole.pages, offsets, within.selector)


def is_aligned(low: Term, high: Term) -> bool:
    return bool(high.depends & PLACEMENT) and not low.depends & PLACEMENT


def _phase(high: Term, start: Term) -> int:
    """What was added to the start before its high byte was taken, modulo a page.

    It is a guess, on which the lemma of each address's page would fail if it were wrong.
    """
    assert start.op is Op.VAR
    first = walks.substitute(high, {start.detail: 0}).known
    carries = (n for n in range(PAGE) if walks.substitute(high, {start.detail: n}).known != first)
    return -next(carries, 0) % PAGE
