"""The matrix of a term that is linear over GF(2), such as a long chain of squarings."""

from curvesmith.verify.solve.blast import Bits, Blaster
from curvesmith.verify.solve.circuit import ONE, Circuit
from curvesmith.verify.solve.holes import positions
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import UnreadableError


class _Forms(Circuit):
    """In place of a node, the set of the inputs whose sum it is: bit n stands for node n.

    The constant 1 is bit 0, so that `ZERO` and `ONE` stay what they are.
    """

    def __init__(self, circuit: Circuit) -> None:
        super().__init__()
        self._circuit = circuit

    def variable(self, name: str, width: int) -> list[int]:
        return [1 << node for node in self._circuit.variable(name, width)]

    def xor(self, a: int, b: int) -> int:
        return a ^ b

    def and_(self, a: int, b: int) -> int:
        if a > ONE and b > ONE and a != b:
            raise UnreadableError("what it must compute is not linear")
        return a if a == b else a * b


def linear_bits(circuit: Circuit, term: Term) -> Bits:
    """Each bit of the term as one sum of inputs."""
    blaster = Blaster(_Forms(circuit))
    [forms] = blaster.blast([term])
    if blaster.table_excess or list(blaster.columns.lemmas()):
        raise UnreadableError("what it must compute is not linear")
    return [circuit.total(node or ONE for node in positions(form)) for form in forms]
