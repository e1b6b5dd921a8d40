"""Compression and embedding, as callers see them, over the contracts of the inner routines."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial
from itertools import count, starmap

from curvesmith.verify.interface import Interface
from curvesmith.verify.proofs.contracts import summaries
from curvesmith.verify.proofs.lifting import lift, messages, search
from curvesmith.verify.proofs.lifting.elements import Element, compression_bit
from curvesmith.verify.proofs.lifting.messages import Format
from curvesmith.verify.proofs.lifting.subject import Meaning, stated
from curvesmith.verify.proofs.protocols import specification
from curvesmith.verify.proofs.protocols.promises import Error, Promise, only_after
from curvesmith.verify.proofs.protocols.session import Session
from curvesmith.verify.proofs.protocols.vocabulary import Point, Vocabulary, implies, joined
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.reference import Field, OptimalField, embedding
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.run import is_reduced
from curvesmith.verify.symbolic.terms import Op, Opaque, Term, invert

_COMPRESSED = terms.const(1, 7)  # the first byte, above the compression bit


class _Lifts:
    """More words for the vocabulary. Z3 knows of them only the facts that `Lifting` states."""

    def __init__(self, words: Vocabulary) -> None:
        group, bits = words.group, words.field.bits
        self.has_point = _opaque("a point has this x", 1, lambda x: int(bool(group.lift(x))))
        self.ordinate = _opaque(
            "the y with this x and bit",
            bits,
            lambda *key: (embedding.lift(group, *key) or (0, 0))[1],
        )
        self.first = _opaque("the first attempt", 8, partial(embedding.first_attempt, group))
        self.candidate = _opaque("the candidate", bits, partial(embedding.abscissa, group))
        self.base = _opaque("the base", bits, lambda m: self.form.base(self._message(m)).ones)
        self._group = group

    @cached_property
    def form(self) -> Format:
        return Format.of(self._group)

    def _message(self, value: int) -> Term:
        return terms.const(value, self.form.message_bits)


_lifts = cache(_Lifts)


def _opaque(name: str, width: int, evaluate: Callable[..., int]) -> Callable[..., Term]:
    return partial(terms.apply, Opaque(name, width, evaluate))


def point_compress(words: Vocabulary, data: Term) -> Promise:
    p, refusals = specification.point(words, data)
    bit = compression_bit(Element(words.field, p.x), Element(words.field, p.y))
    return Promise([joined(_COMPRESSED, bit, words.encode_element(p.x))], refusals)


def point_decompress(words: Vocabulary, data: Term) -> Promise:
    lifts, size = _lifts(words), data.width - 8
    fits, x = words.decode_element(terms.extract(data, 0, size))
    is_compressed = terms.equal(terms.extract(data, size + 1, 7), _COMPRESSED)
    refusals = [(Error.ENCODING, invert(terms.and_(is_compressed, fits)))]
    refusals = only_after(refusals, Error.NOT_ON_CURVE, invert(lifts.has_point(x)))
    refusals = only_after(refusals, Error.NOT_IN_SUBGROUP, invert(terms.apply(words.order_test, x)))
    return Promise([words.encode(Point(x, lifts.ordinate(x, terms.bit(data, size))))], refusals)


def point_embed(words: Vocabulary, message: Term) -> Promise:
    lifts = _lifts(words)
    x = lifts.candidate(message, attempt := lifts.first(message))
    point = words.encode(Point(x, lifts.ordinate(x, terms.FALSE)))
    return Promise([point], [(Error.DEGENERATE, invert(lifts.form.is_attempt(attempt)))])


def point_extract(words: Vocabulary, data: Term) -> Promise:
    p, refusals = specification.point(words, data)
    fits, message = _lifts(words).form.message(p.x)
    return Promise([message], only_after(refusals, Error.DEGENERATE, invert(fits)))


SPECIFICATIONS: Mapping[str, Callable[..., Promise]] = {
    function.__name__: function
    for function in (point_compress, point_decompress, point_embed, point_extract)
}


class Lifting(Session):
    """A replay runs the inner routines as they are written."""

    def stand_ins(self) -> dict[str, Summary]:
        if self.run.values is not None:
            return super().stand_ins()
        field, name = self.words.field, self.task.export.name
        meanings: dict[Interface, Meaning] = {lift.interface(field): partial(self._lift, count())}
        if name == "point_extract":
            meanings |= _lifts(self.words).form.meanings()
        if name == "point_embed":
            meanings[messages.base_interface(field, self.words.curve)] = self._base
            meanings[search.interface(field)] = self._search
            meanings[messages.candidate_interface(field)] = self._candidate
        families = [*starmap(stated, meanings.items())]
        return super().stand_ins() | summaries(self.program, self.run, families)

    def promise(self) -> Promise:
        promise, words = super().promise(), self.words
        for term in walks.postorder([*promise.outputs, promise.is_refused]):
            if term.op is Op.FIELD_MUL:
                self.facts.append(terms.equal(term, terms.field_mul(words.field, *term.args[::-1])))
            if term.detail is words.order_test:
                self._know(*term.args)
        return promise

    def _know(self, x: Term) -> None:
        """On a binary curve, the point of order 2 has x = 0."""
        has_point, is_of_order_n = _lifts(self.words).has_point(x), self._is_of_order_n(x)
        self.facts.append(implies(is_of_order_n, has_point))
        if isinstance(self.words.field, Field):
            is_small = terms.and_(has_point, invert(is_of_order_n))
            self.facts.append(implies(terms.is_zero(x), is_small))

    def _lift(self, calls: Iterator[int], x: Term, bit: Term) -> Term:
        words, lifts = self.words, _lifts(self.words)
        has_point, ordinate = lifts.has_point(x), self._element(lifts.ordinate(x, bit))
        other = self.run.element(f"the y of no point, {next(calls)}", words.field)
        self._know(x)
        self.facts += [
            implies(words.is_on_curve(Point(x, other)), has_point),
            terms.equal(words.is_on_curve(Point(x, ordinate)), has_point),
        ]
        if isinstance(words.field, Field):
            has_point = terms.and_(has_point, invert(terms.is_zero(x)))
        return terms.choose(has_point, ordinate, other)

    def _base(self, message: Term) -> Term:
        return self._element(_lifts(self.words).base(message))

    def _search(self, base: Term) -> Term:
        lifts, message = _lifts(self.words), self._message(base)
        attempt = lifts.first(message)
        works = self._is_of_order_n(lifts.candidate(message, attempt))
        is_last = terms.equal(attempt, terms.const(lifts.form.tries, attempt.width))
        self.facts.append(terms.choose(lifts.form.is_attempt(attempt), works, is_last))
        return attempt

    def _candidate(self, base: Term, attempt: Term) -> Term:
        lifts = _lifts(self.words)
        self.run.require(lifts.form.is_attempt(attempt), "it makes a candidate beyond the last")
        return self._element(lifts.candidate(self._message(base), attempt))

    def _message(self, base: Term) -> Term:
        message = self.inputs["message"]
        self.run.require(terms.equal(base, self._base(message)), "the base is not the message's")
        return message

    def _is_of_order_n(self, x: Term) -> Term:
        return terms.apply(self.words.order_test, x)

    def _element(self, value: Term) -> Term:
        if isinstance(self.words.field, OptimalField):
            self.facts.append(is_reduced(value, self.words.field))
        return value
