"""The proofs of digests, nonces and DER: their specifications, and hand edits of their code."""

import random
from dataclasses import replace
from itertools import islice

import pytest

from curvesmith.dsl import load_kernel
from curvesmith.verify.gate import Job, outcome
from curvesmith.verify.program import Program, data_models
from curvesmith.verify.proofs.strings import der, nonces, x690
from curvesmith.verify.proofs.strings.arithmetic import linear_obligation
from curvesmith.verify.proofs.strings.buffers import String
from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.reference.protocols import Protocols
from curvesmith.verify.report import Status
from curvesmith.verify.solve.obligation import ask
from curvesmith.verify.symbolic import terms, walks
from tests.support.probes import Probe
from tests.verify import edits

full = pytest.mark.full
TO, FROM, DIGEST = "signature_to_der", "signature_from_der", "sc_from_digest"
START = r"(?=\n)"


@pytest.fixture(scope="module")
def output():
    return edits.files("cortex-m4", "api=ecdsa")


def spelled(string):
    return bytes(string[i].known for i in range(string.length.known))


def random_scalar(generator, order):
    return generator.randrange(1, order) >> generator.randrange(order.bit_length()) or 1


@pytest.mark.parametrize("order", [251, 2**163 + 5, 2**570 - 1, 2**1024 - 1], ids=int.bit_length)
def test_the_specification_of_der_agrees_with_the_reference(order):
    curve = replace(load_kernel("k163").curve, order=order)
    reference, size, generator = Protocols(curve), curve.scalar_bytes, random.Random(0)
    pairs = [[random_scalar(generator, order) for _ in "rs"] for _ in range(3)]
    for pair in [*pairs, [order - 1] * 2]:
        r, s = (k.to_bytes(size) for k in pair)
        good = reference.signature_to_der(r + s)
        assert spelled(x690.encode(String.of(r), String.of(s))) == good
        changed = [good[:i] + bytes([b]) + good[i + 1 :] for i in range(8) for b in (0, 0x81)]
        padded = bytes([good[0], 0x81]) + good[1:]
        for data in (good, good[:-1], good + b"\0", padded, *changed):
            is_valid, *halves = x690.decode(String.of(data), size)
            read = b"".join(map(spelled, halves)) if is_valid.known else bytes(2 * size)
            accepted = read if reference.signature_to_der(read) else None
            assert accepted == reference.signature_from_der(data)


@pytest.mark.parametrize("name", ["k163", "b571"])
def test_the_specification_of_nonces_agrees_with_the_reference(name):
    curve = load_kernel(name).curve
    size = curve.scalar_bytes
    state = nonces.start(terms.const(12345, 8 * size), terms.const(678, 8 * size))
    for expected in islice(Protocols(curve).nonces((12345).to_bytes(size), (678).to_bytes(2)), 3):
        nonce, state = nonces.following(curve, state)
        assert nonce.known == int.from_bytes(expected)


def test_linear_arithmetic_means_what_the_terms_mean():
    generator = random.Random(0)
    a, b = terms.var("a", 8), terms.var("b", 8)
    operations = [
        *(terms.add, terms.sub, terms.xor, terms.and_, terms.or_),
        lambda x, y: terms.mul(x, terms.const(generator.randrange(256), 8)),
        lambda x, y: terms.shift_right(x, generator.randrange(8), generator.random() < 0.5),
        lambda x, y: terms.and_(x, terms.const(terms.mask(generator.randrange(8)), 8)),
        lambda x, y: terms.shift_left(x, generator.randrange(8)),
        lambda x, y: terms.choose(terms.below(x, y), y, terms.const(3, 8)),
        lambda x, y: terms.resize(terms.is_zero(terms.resize(terms.equal(x, y), 4)), 8),
    ]
    for _ in range(40):
        pool = [a, b, terms.const(generator.randrange(256), 8)]
        for _ in range(8):
            pool.append(generator.choice(operations)(*generator.choices(pool, k=2)))
        values = {name: generator.choice([0, 255, generator.randrange(256)]) for name in "ab"}
        fixed = terms.and_(*(terms.equal(v, terms.const(values[v.detail], 8)) for v in (a, b)))
        whole = terms.concat(pool)
        agrees = terms.equal(whole, walks.substitute(whole, values))
        assert ask(linear_obligation("", agrees, fixed)).model is not None
        assert ask(linear_obligation("", terms.invert(agrees), fixed)).holds


@pytest.mark.parametrize("name", [TO, FROM, DIGEST, "nonces_start", "nonces_next", "scalar_check"])
def test_each_function_is_proved_on_assumptions_that_can_hold(output, name):
    job = Job(output.kernel, "ec", tuple(output.files.items()), is_audited=True)
    assert outcome(job, f"ec_{name}").status is Status.PROVED


def slow(*case):
    return pytest.param(*case, marks=full)


NON_MINIMAL = "if (length == 0x81) { length = der[start]; start += 1; } else if (length >= 0x80)"
HEADER, READ, WRITE = "der_read_header", "der_read_integer", "der_write_integer"


@pytest.mark.parametrize(
    ("proved", "function", "old", "new", "said"),
    [
        (FROM, HEADER, r"if \(length >= 0x80\)", NON_MINIMAL, "expected the result = 0x1"),
        (FROM, HEADER, r"len - \*at < 3", "len - *at < 1", "it reads element"),
        (DIGEST, DIGEST, START, "if (len == 9) len = 8;", "with len = 9"),
        (DIGEST, DIGEST, "len >=", "len + 1 >=", "it uses element 14 of 14"),
        ("nonces_next", "nonces_next", r"buffer\[96\] = 0", "buffer[96] = 1", "RFC 6979"),
        slow(FROM, HEADER, "length > len - start", "length > len - start + 1", "is wrong"),
        slow(FROM, READ, r"der\[\*at \+ 1\] < 0x80", "der[*at + 1] < 0x7f", "the result = 0x1"),
        slow(FROM, READ, "digits > EC", "digits > 1 + EC", "is wrong"),
        slow(FROM, READ, "return 1;", "if (digits == 7) value[9] = 1; return 1;", "expected"),
        slow(FROM, FROM, START, "len &= 0xffffffu;", "all 0 after these"),
        slow(FROM, FROM, r"memset\(sig, 0, ", "memset(sig, 0, -1 + ", "does not write all"),
        slow(FROM, FROM, START, "sig[0] = 0;", "with sig the same buffer as der"),
        slow(FROM, "der_parse", "ERROR_ENCODING", "ERROR_SIGNATURE", "the result = 0x5"),
        slow(FROM, "der_check_range", "bad_s != 0", "bad_s < 0", "expected the result = 0x5"),
        slow(TO, WRITE, "return", "if (length == 7) der[start] ^= 1; return", "expected der"),
        slow(TO, TO, START, "der[0] = 0;", "with der the same buffer as sig"),
        slow(TO, TO, r"\*len = 0", "*len = 1", "expected len = 0x0"),
        slow(TO, "der_integer_length", ">> 7", "> 0x80", "is wrong"),
        slow(DIGEST, DIGEST, "len >=", "(uint16_t)len >=", "is wrong"),
        slow("nonces_start", "nonces_start", "i < 2", "i < 1", "RFC 6979"),
        slow("nonces_next", "nonces_next", START, "if (g->key[3] == 77) g->key[4] = 0;", "RFC"),
        slow("scalar_check", "scalar_check", "borrow = 0", "borrow = 1", "expected"),
    ],
)
def test_a_wrong_edit_is_shown_with_an_input(output, proved, function, old, new, said):
    code, message = edits.outcome(output, edits.edited(output, "ec.c", function, old, new), proved)
    assert (code, said in message) == (3, True), message


COPY = r"memcpy\(([^,]+), ([^,]+), digits\);"
LOOP = (
    r"for (size_t i = 0; i < EC_SCALAR_BYTES; i++) { if (i == digits) break; (\1)[i] = (\2)[i]; }"
)


@full
@pytest.mark.parametrize(
    ("proved", "function", "old", "new"),
    [
        (FROM, READ, r"der\[\*at\] >= 0x80", "(der[*at] & 0x80) != 0"),
        (FROM, READ, COPY, LOOP),
        (FROM, FROM, START, "if (len > 0x1000) len = 0;"),
        (TO, WRITE, COPY, LOOP),
        (TO, TO, r"2 \+ r_length \+ 2 \+ s_length", "s_length + r_length + 4"),
        (DIGEST, DIGEST, "len >= EC_SCALAR_BYTES", "!(EC_SCALAR_BYTES > len)"),
        ("nonces_next", "nonces_hmac", r"0x36 \^ 0x5c", "0x6a"),
    ],
)
def test_a_harmless_edit_passes(output, proved, function, old, new):
    changed = edits.edited(output, "ec.c", function, old, new)
    assert edits.outcome(output, changed, proved) == (0, "")


@full
@pytest.mark.parametrize("name", [TO, FROM])
def test_der_is_proved_with_every_form_of_length(name):
    probe = Probe(2**1024 - 1, "c", [TO, FROM])
    header = probe.files["ec.h"].replace("char w;", "uint32_t w[6];")
    files = {**probe.files, "ec.h": f"#ifndef EC_H\n#define EC_H\n{header}#endif\n"}
    program = Program(probe.kernel, "ec", files, data_models(probe.kernel.target)[1])
    report = der.prove(program, probe.kernel.curve, name, Ledger(name, program.header))
    assert report.status is Status.PROVED
