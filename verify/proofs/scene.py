"""Where a point formula is examined: symbolic for a proof, concrete for a witness."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from curvesmith.model import Curve
from curvesmith.verify.interface import RESULT, Interface
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.contracts import Family, summaries
from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.reference import AnyField, Field, OptimalField
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import FaultError, UnreadableError

_NO_ELEMENT = "an output is no field element"


@dataclass(frozen=True)
class Element:
    field: AnyField
    term: Term

    def __add__(self, other: "Element") -> "Element":
        return Element(self.field, terms.field_add(self.field, self.term, other.term))

    def __sub__(self, other: "Element") -> "Element":
        return Element(self.field, terms.field_sub(self.field, self.term, other.term))

    def __neg__(self) -> "Element":
        return Element(self.field, terms.const(0, self.field.bits)) - self

    def __rmul__(self, times: int) -> "Element":
        return self if times == 1 else self + (times - 1) * self

    def __mul__(self, other: "Element") -> "Element":
        return Element(self.field, terms.field_mul(self.field, self.term, other.term))

    def __truediv__(self, other: "Element") -> "Element":
        return self * Element(self.field, terms.field_inv(self.field, other.term))

    def __pow__(self, exponent: int) -> "Element":
        return self if exponent == 1 else self * self ** (exponent - 1)


@dataclass(frozen=True)
class Affine:
    x: Element
    y: Element

    def __neg__(self) -> "Affine":
        return Affine(self.x, self.x + self.y if isinstance(self.x.field, Field) else -self.y)


@dataclass(frozen=True)
class Formula:
    interface: Interface
    statement: str
    cases: Mapping[str, Callable[["Scene"], None]]


@dataclass(frozen=True)
class Subject:
    program: Program
    curve: Curve
    formula: Formula
    callees: Sequence[Family]
    ledger: Ledger


class Scene(ABC):
    """A case makes inputs, states assumptions, calls the function and says what it expects."""

    def __init__(self, subject: Subject, case: str, run: Run) -> None:
        self._subject, self._case, self._run = subject, case, run
        self._program, curve = subject.program, subject.curve
        self.inputs: dict[str, Term] = {}
        self._results: dict[str, list[tuple[Element, Element | int]]] = {}
        self._field: AnyField = self._program.field
        self._is_binary = isinstance(self._field, Field)
        constants = map(self._field.element, (0, 1, curve.a, curve.b))
        self.zero, self.one, self.a, self.b = map(self._constant, constants)

    @property
    def root_of_b(self) -> Element:
        assert isinstance(self._field, Field)
        return self._constant(self._field.sqrt(self._subject.curve.b))

    def element(self, name: str) -> Element:
        return Element(self._field, self._run.element(name, self._field))

    def leftover(self, name: str) -> Element:
        """Whatever was in memory, which need not be an element."""
        return Element(self._field, self._run.input(name, self._field.bits))

    def unit(self, name: str) -> Element:
        self.assume_nonzero(value := self.element(name))
        return value

    def assume_result(self, callee: str, argument: Element, result: Element | int) -> None:
        """What a theorem says of a call that algebra cannot follow. A trial makes the call."""
        self._results.setdefault(callee, []).append((argument, result))

    def residual(self, p: Affine) -> Element:
        if self._is_binary:
            return p.y**2 + p.x * p.y + p.x**3 + self.a * p.x**2 + self.b
        return p.y**2 - p.x**3 - self.a * p.x - self.b

    def chord(self, p: Affine, q: Affine) -> Affine:
        """P + Q, where their x differ."""
        return self._third_point(p, q, (p.y - q.y) / (p.x - q.x))

    def tangent(self, p: Affine) -> Affine:
        """2P, where P does not have order 2."""
        slope = p.x + p.y / p.x if self._is_binary else (3 * p.x**2 + self.a) / (2 * p.y)
        return self._third_point(p, p, slope)

    def any_double(self, name: str) -> tuple[Affine, Element]:
        """A finite double on a binary curve, and either root of z^2 + z = a + its x."""
        half = self.point(name)
        self.assume_nonzero(half.x)
        return self.tangent(half), half.x + half.y / half.x

    def point_of_order_two(self) -> Affine:
        """Any such point, in odd characteristic."""
        point = Affine(self._x_of_order_two(), self.zero)
        self.assume_zero(self.residual(point))
        return point

    def call(self, **inputs: Element | Mapping[str, Element] | int) -> dict[str, Element]:
        """A point goes in as its members. Those of a point p come out as `p.0`, `p.1` and so on.

        A flag goes in as 0 or 1, and one that is returned comes out as that element.
        """
        program, run, interface = self._program, self._run, self._subject.formula.interface
        bits, stride = self._field.bits, 8 * program.element.size
        arguments = {}
        for name, value in inputs.items():
            if isinstance(value, int):
                arguments[name] = self.inputs[name] = terms.const(value, 1)
            elif isinstance(value, Element):
                arguments[name] = self.inputs[name] = value.term
            else:
                arguments[name] = terms.concat(terms.resize(e.term, stride) for e in value.values())
                self.inputs |= {f"{name}.{axis}": e.term for axis, e in value.items()}
        outcome = program.call(run, interface, arguments, summaries(program, run, self._callees()))
        self._subject.ledger.relies_on |= run.relies_on
        outputs = {}
        for name, whole in outcome.outputs.items():
            if name == RESULT:
                outputs[name] = self._flag(whole)
                continue
            for index, low in enumerate(range(0, whole.width, stride)):
                term = terms.extract(whole, low, stride)
                if term.ones >> bits or not self._is_element(term.known or 0):
                    raise FaultError(_NO_ELEMENT)
                if isinstance(self._field, OptimalField):
                    run.require_element(terms.resize(term, bits), self._field, _NO_ELEMENT)
                key = name if whole.width == stride else f"{name}.{index}"
                outputs[key] = Element(program.field, terms.resize(term, bits))
        if run.route or run.risks or run.lemmas:
            raise UnreadableError("it is not made of field operations alone")
        return outputs

    def _flag(self, result: Term) -> Element:
        if result.known is None:
            raise UnreadableError("its result does not follow from the case")
        if result.known > 1:
            raise FaultError("its result is neither 0 nor 1")
        return self.one if result.known else self.zero

    def _is_element(self, value: int) -> bool:
        return self._field.element(self._field.number(value)) == value

    def _x_of_order_two(self) -> Element:
        return self.element("x of P")

    def _callees(self) -> Sequence[Family]:
        return self._subject.callees

    @abstractmethod
    def point(self, name: str) -> Affine:
        """Any point of the curve but the one at infinity."""

    @abstractmethod
    def assume_zero(self, value: Element) -> None: ...

    @abstractmethod
    def assume_nonzero(self, *values: Element) -> None: ...

    @abstractmethod
    def expect(self, name: str, actual: Element, wanted: Element) -> None: ...

    @abstractmethod
    def expect_nonzero(self, name: str, actual: Element) -> None: ...

    def _third_point(self, p: Affine, q: Affine, slope: Element) -> Affine:
        if self._is_binary:
            x = slope**2 + slope + p.x + q.x + self.a
            return Affine(x, slope * (p.x + x) + x + p.y)
        x = slope**2 - p.x - q.x
        return Affine(x, slope * (p.x - x) - p.y)

    def _constant(self, value: int) -> Element:
        return Element(self._field, terms.const(value, self._field.bits))
