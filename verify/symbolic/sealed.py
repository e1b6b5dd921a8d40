"""A table that `fe_prepare` has made, as its callers see it: they know of whom, and not how."""

from curvesmith.verify.symbolic.memory import Address, Sealed
from curvesmith.verify.symbolic.terms import Op, Term, mask
from curvesmith.verify.trouble import FaultError


def seal(place: Address, size: int, factor: Term) -> None:
    table = Sealed(Op.APPLY, 8 * size, mask(8 * size), (factor,), (place.region, place.offset))
    place.store(table)


def factor_at(place: Address, size: int) -> Term:
    """The table must be whole, and where it was made: its format may turn on its address."""
    cells = place.region.read(place.offset, size)
    table = cells[0][0] if isinstance(cells[0], tuple) else None
    is_whole = cells == [(table, index) for index in range(size)]
    if isinstance(table, Sealed) and is_whole and table.detail == (place.region, place.offset):
        return table.args[0]
    raise FaultError(f"{place.region.name} is used as a table, but is not as fe_prepare left it")
