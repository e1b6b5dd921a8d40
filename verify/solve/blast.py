"""Terms as circuits, a bit at a time."""

from collections.abc import Iterator, Sequence

from curvesmith.verify.reference import Field
from curvesmith.verify.solve.circuit import ONE, ZERO, Circuit
from curvesmith.verify.solve.holes import CarrylessColumns, positions
from curvesmith.verify.symbolic.terms import Op, Term, mask
from curvesmith.verify.symbolic.walks import postorder
from curvesmith.verify.trouble import UnreadableError

Bits = list[int]


class Blaster:
    """Builds only the bits that are used, so the carries between the holes of a product vanish.

    The circuit equals the terms provided that every node of `table_excess` is zero and the lemmas
    of `columns` hold.
    """

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.table_excess: set[int] = set()
        self.columns = CarrylessColumns()
        self.conditions: list[int] = []  # where to look first for a rare input
        self._tables: dict[tuple[int, ...], list[tuple[int, int]]] = {}

    def blast(self, roots: Sequence[Term]) -> list[Bits]:
        order = postorder(roots)
        used = dict.fromkeys(order, 0) | {root: root.ones for root in roots}
        for term in reversed(order):
            used[term] &= term.ones
            if used[term]:
                for arg, wanted in zip(term.args, _needs(term, used[term]), strict=True):
                    used[arg] |= wanted
        # A bit that is not used is left 0, and no used bit is made from it.
        bits: dict[Term, Bits] = {}
        for term in order:
            wanted = used[term]
            if term.op is Op.CONST or not wanted:
                bits[term] = [(term.known or 0) >> i & 1 for i in range(term.width)]
            else:
                bits[term] = self._bits(term, wanted, [bits[arg] for arg in term.args])
        return [bits[root] for root in roots]

    def _bits(self, term: Term, wanted: int, args: list[Bits]) -> Bits:
        circuit = self.circuit
        match term.op:
            case Op.VAR:
                return circuit.variable(term.detail, term.width)
            case Op.EXTRACT:
                return args[0][term.detail : term.detail + term.width]
            case Op.CONCAT:
                return [node for part in args for node in part]
            case Op.XOR | Op.AND | Op.OR:
                gate = {Op.XOR: circuit.xor, Op.AND: circuit.and_, Op.OR: circuit.or_}[term.op]
                pairs = enumerate(zip(*args, strict=True))
                return [gate(a, b) if wanted >> i & 1 else ZERO for i, (a, b) in pairs]
            case Op.ADD | Op.SUB:
                return self._add(args[0], args[1], subtract=term.op is Op.SUB)[:-1]
            case Op.BELOW:
                return self._add(args[0], args[1], subtract=True)[-1:]
            case Op.EQUAL:
                agree = ONE
                for a, b in zip(*args, strict=True):
                    agree = circuit.and_(agree, circuit.xor(circuit.xor(a, b), ONE))
                self.conditions.append(agree)
                return [agree]
            case Op.CHOOSE:
                self.conditions.append(args[0][0])
                return [
                    circuit.xor(no, circuit.and_(args[0][0], circuit.xor(yes, no)))
                    for yes, no in zip(args[1], args[2], strict=True)
                ]
            case Op.MUL:
                return self._multiply(term, wanted, args[0], args[1])
            case Op.CLMUL:
                return carryless_product(circuit, args[0], args[1], wanted)
            case Op.LOOKUP:
                columns = enumerate(zip(*args[1:], strict=True))
                return [self._look_up(args[0], c) if wanted >> i & 1 else ZERO for i, c in columns]
            case Op.FIELD_MUL:
                return reduce(circuit, term.detail, polynomial_product(circuit, args[0], args[1]))
        raise UnreadableError("it looks at the bits of a field inverse")

    def _add(self, a: Bits, b: Bits, subtract: bool = False) -> Bits:
        """The sum or the difference, then the carry or the borrow."""
        xor, and_ = self.circuit.xor, self.circuit.and_
        result, carry = [], ZERO
        for x, y in zip(a, b, strict=True):
            result.append(xor(xor(x, y), carry))
            x = xor(x, ONE) if subtract else x
            carry = xor(and_(x, y), and_(xor(x, y), carry))
        return [*result, carry]

    def _multiply(self, term: Term, wanted: int, a: Bits, b: Bits) -> Bits:
        circuit, (left, right) = self.circuit, term.args
        result = [ZERO] * term.width
        if self.columns.claim(left.ones, right.ones, term.width, wanted):
            rows = positions(left.ones)
            for k in positions(wanted):
                result[k] = circuit.total([circuit.and_(a[i], b[k - i]) for i in rows if i <= k])
            return result
        for i, x in enumerate(a):
            row = [ZERO] * i + [circuit.and_(x, y) for y in b[: term.width - i]]
            result = self._add(result, row)[:-1]
        return result

    def _look_up(self, index: Bits, entries: tuple[int, ...]) -> int:
        if entries not in self._tables:
            self._tables[entries] = list(self._interpolate(entries))
        result = ZERO
        for subset, monomial in self._tables[entries]:
            for position in positions(subset):
                monomial = self.circuit.and_(monomial, index[position])
            result = self.circuit.xor(result, monomial)
        return result

    def _interpolate(self, entries: tuple[int, ...]) -> Iterator[tuple[int, int]]:
        """The table as a polynomial in the bits of its index: its Möbius transform."""
        coefficients = list(entries)
        for position in range(len(entries).bit_length() - 1):
            for subset in range(len(entries)):
                if subset >> position & 1:
                    other = coefficients[subset ^ 1 << position]
                    coefficients[subset] = self.circuit.xor(coefficients[subset], other)
        for subset, coefficient in enumerate(coefficients):
            if subset.bit_count() > 1 and coefficient > ONE:
                self.table_excess.add(coefficient)
            elif coefficient != ZERO:
                yield subset, coefficient


def _needs(term: Term, wanted: int) -> list[int]:
    """The bits of each argument that these bits of the term are made from."""
    match term.op:
        case Op.XOR | Op.AND | Op.OR:
            return [wanted, wanted]
        case Op.EXTRACT:
            return [wanted << term.detail]
        case Op.CONCAT:
            needs = []
            for part in term.args:
                needs.append(wanted & mask(part.width))
                wanted >>= part.width
            return needs
        case Op.ADD | Op.SUB | Op.MUL:
            return [mask(wanted.bit_length())] * 2
        case Op.CHOOSE | Op.LOOKUP:
            return [term.args[0].ones] + [wanted] * (len(term.args) - 1)
    return [arg.ones for arg in term.args]


def carryless_product(circuit: Circuit, a: Bits, b: Bits, wanted: int) -> Bits:
    """It is linear where an operand is constant, because the circuit folds those gates."""
    result = [ZERO] * (len(a) + len(b))
    is_square = a == b  # its cross terms come in equal pairs
    rows, columns = ([(i, node) for i, node in enumerate(x) if node != ZERO] for x in (a, b))
    for i, x in rows:
        for j, y in columns:
            if wanted >> i + j & 1 and (i == j or not is_square):
                result[i + j] = circuit.xor(result[i + j], circuit.and_(x, y))
    return result


def polynomial_product(circuit: Circuit, a: Bits, b: Bits) -> Bits:
    """By definition: coefficient k is the sum of a[i] b[j] over i + j = k."""
    size = len(a)
    if a == b:  # the cross terms come in equal pairs
        return [ZERO if k % 2 else a[k // 2] for k in range(2 * size - 1)]
    return [
        circuit.total(
            [circuit.and_(a[i], b[k - i]) for i in range(max(0, k - size + 1), min(k + 1, size))]
        )
        for k in range(2 * size - 1)
    ]


def reduce(circuit: Circuit, field: Field, coefficients: Bits) -> Bits:
    """By definition: the sum of each coefficient times its power of x in the field."""
    result = [ZERO] * field.degree
    for coefficient, power in zip(coefficients, field.powers_of_x, strict=True):
        for i in positions(power):
            result[i] = circuit.xor(result[i], coefficient)
    return result
