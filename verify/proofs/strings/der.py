"""`signature_to_der` and `signature_from_der` against X.690, for every input of every length.

An input is a function from places to bytes, and an output is compared at one unknown place. So a
proof is hardly larger for a longer order.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import product

from curvesmith.model import Curve
from curvesmith.verify import api
from curvesmith.verify.entries import Entry
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.exported import signature
from curvesmith.verify.proofs.strings.arithmetic import linear_obligation
from curvesmith.verify.proofs.strings.buffers import Item, String, at_most, number
from curvesmith.verify.proofs.strings.conversion import FROM_DER, TO_DER, Conversion, Result
from curvesmith.verify.proofs.strings.cuts import Claim, cut_at_lengths
from curvesmith.verify.proofs.strings.ranges import NamedRanges, Ranges
from curvesmith.verify.proofs.verdict import Ledger, mismatch
from curvesmith.verify.readers.c.types import INDEX_BITS
from curvesmith.verify.reference.protocols import Protocols
from curvesmith.verify.report import FunctionReport, Property
from curvesmith.verify.solve.obligation import ask
from curvesmith.verify.symbolic import terms, walks
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Op, Opaque, Term
from curvesmith.verify.trouble import CodeError, FaultError, UnreadableError

_STATEMENTS = {
    TO_DER: "der is the DER of r and s and then zeros, or 0 with an error if one is out of range",
    FROM_DER: "sig is the r and s in range of which der is exactly the DER, or 0 with an error",
}
_SPARE_BYTES = 8  # that a witness may have beyond the longest encoding
# With an unknown first argument, Python never evaluates the function.
_BYTE_AT = partial(terms.apply, Opaque("byte", 8, lambda *_: 0), terms.var("input", 1))


def entries(program: Program, curve: Curve) -> Iterator[Entry]:
    for export in api.exports(program.kernel):
        if export.name in _STATEMENTS:
            proof = partial(prove, program, curve, export.name)
            yield Entry(export.name, signature(program, export), proof)


def prove(program: Program, curve: Curve, name: str, ledger: Ledger) -> FunctionReport:
    conversion = Conversion(program, curve, name, api.sizes(curve)["DER_MAX"])
    if _prove_layout(conversion, ledger):
        _prove_layout(replace(conversion, is_aliased=True), ledger)
    scope = "all inputs" + " of every length, with no read past len" * (name == FROM_DER)
    return ledger.proved(_STATEMENTS[name], f"{scope}, aliased too")


def _prove_layout(conversion: Conversion, ledger: Ledger) -> bool:
    """Gives whether it matters that the output may be the input's buffer."""
    kind = Ranges if conversion.name == TO_DER else NamedRanges
    run, ranges = Run(), kind(conversion.program, conversion.curve)
    try:
        claims, is_read_late = _claims(conversion, run, ranges)
        if kind is NamedRanges and not run.relies_on:  # the code has its own range check
            run, ranges = Run(), Ranges(conversion.program, conversion.curve)
            claims, is_read_late = _claims(conversion, run, ranges)
    except CodeError:
        _replay_examples(conversion, ledger)
        raise
    ledger.relies_on |= run.relies_on
    if conversion.name == TO_DER:
        claims = cut_at_lengths(conversion.curve, _unknown(conversion), ranges, claims)
    for lemma in run.lemmas.values():
        ledger.discharge(lemma, about=Property.MEMORY)
    for claim in claims:
        refute = partial(_refute, conversion, ledger, claim, ranges)
        ledger.discharge(
            linear_obligation(claim.name, claim.never, claim.given), refute, claim.about
        )
    return is_read_late


def _unknown(conversion: Conversion) -> String:
    length = terms.var("len", conversion.program.unit.size_type.bits)
    fixed = 2 * conversion.curve.scalar_bytes
    return String(number(fixed if conversion.name == TO_DER else length), _BYTE_AT)


def _claims(conversion: Conversion, run: Run, ranges: Ranges) -> tuple[list[Claim], bool]:
    results, is_read_late = conversion.execute(run, _unknown(conversion), ranges)
    any_fault = reduce(terms.or_, (condition for condition, _ in run.risks), terms.FALSE)
    name = "every access is in bounds, no operation is undefined, and every loop ends"
    claims = [Claim(name, any_fault, Property.MEMORY)]
    known = ranges.facts()
    for result in results:
        differs = _differs(result)
        claims.append(Claim(f"{result.name} is as X.690 has it", differs, Property.RESULT, known))
        if conversion.name == FROM_DER:  # once the status is right, the checks need no second look
            known = terms.invert(differs)
    return claims, is_read_late


def _differs(result: Result) -> Term:
    def is_not(item: Item, wanted: Term) -> Term:
        return terms.invert(terms.and_(item.is_written, terms.equal(item.value, wanted)))

    if isinstance(result.expected, Term):
        return is_not(result.actual(number(0)), result.expected)
    length = result.expected.length
    place = number(terms.var("place", min(INDEX_BITS, length.ones.bit_length())))
    wrong = is_not(result.actual(place), result.expected.at(place))
    return terms.and_(terms.below(place, length), wrong)


def _refute(
    conversion: Conversion, ledger: Ledger, claim: Claim, ranges: Ranges, _: Mapping[str, int]
) -> None:
    """Z3 is asked again, with a name for each byte that is read, and first for a short input."""
    _replay_examples(conversion, ledger)
    data, count = _unknown(conversion), conversion.longest + _SPARE_BYTES
    is_short = at_most(data.length, number(count))
    for wishes in product(ranges.plain_cases(), (is_short, terms.TRUE)):
        [fails] = walks.shared([reduce(terms.and_, (*wishes, claim.given, claim.never))])
        reads = [term for term in walks.postorder([fails]) if term.op is Op.APPLY]
        for i, read in enumerate(reads):
            for name, term in ((f"place {i}", read.args[-1]), (f"byte {i}", read)):
                fails = terms.and_(fails, terms.equal(term, terms.var(name, term.width)))
        if (model := ask(linear_obligation(claim.name, fails)).model) is not None:
            found = {model.get(f"place {i}"): model.get(f"byte {i}", 0) for i in range(len(reads))}
            length = data.length.known or model.get("len", 0)
            first = bytes(found.get(i, 0) for i in range(min(length, count)))
            _replay(conversion, ledger, first, length)


def _replay_examples(conversion: Conversion, ledger: Ledger) -> None:
    curve = conversion.curve
    for scalar in (curve.order - 1, 1):
        sig = scalar.to_bytes(curve.scalar_bytes) * 2
        data = sig if conversion.name == TO_DER else Protocols(curve).signature_to_der(sig) or b""
        with suppress(UnreadableError):
            _replay(conversion, ledger, data, len(data))


def _replay(conversion: Conversion, ledger: Ledger, first: bytes, length: int) -> None:
    """The input is these bytes, and zeros from there to its length."""
    name, output = conversion.buffer_names
    shown = {name: int.from_bytes(first)}
    layout = [f"with {output} the same buffer as {name}"] * conversion.is_aliased
    if conversion.name == FROM_DER:
        tail = f", all 0 after these {len(first)}" * (length > len(first))
        layout.append(f"with {length} bytes of {name}{tail}")
    ranges = Ranges(conversion.program, conversion.curve, stands_in=False)
    try:
        results, _ = conversion.execute(Run({}), String.of(first, length), ranges)
    except FaultError as fault:
        raise ledger.refuted(fault.message, shown, layout, fault.place) from None
    for result in results:
        if isinstance(result.expected, Term):
            wanted = [result.expected]
        else:
            count = min(result.expected.length.ones, conversion.longest + _SPARE_BYTES)
            wanted = [result.expected[i] for i in range(count)]
        items = [result.actual(number(i)) for i in range(len(wanted))]
        if not all(item.is_written.known for item in items):
            raise ledger.refuted(f"it does not write all of `{result.name}`", shown, layout)
        expected, actual = (terms.concat(t[::-1]).ones for t in (wanted, [i.value for i in items]))
        if expected != actual:
            notes = [*layout, *mismatch(result.name, expected, actual)]
            raise ledger.refuted(f"it must hold that {_STATEMENTS[conversion.name]}", shown, notes)
