"""Many squarings at once: linear maps by table, squarings in parts, and their place in `auto`."""

import re

import pytest

from curvesmith.algebra import gf2
from curvesmith.generator import generate
from curvesmith.generator.algorithms import chains, linear_maps
from curvesmith.model import BinaryField
from curvesmith.verify.gate import prove_function
from curvesmith.verify.report import Status
from curvesmith.verify.solve.circuit import Circuit
from curvesmith.verify.solve.linear_forms import linear_bits
from curvesmith.verify.symbolic import terms
from curvesmith.verify.trouble import UnreadableError
from tests.support.checks import check_field
from tests.support.kernels import sources
from tests.verify.edits import edited, outcome

TRINOMIAL = BinaryField("f", 1 << 113 | 1 << 9 | 1)
PENTANOMIAL = BinaryField("f", 1 << 163 | 0xC9)
WIDE_TAIL = BinaryField("f", 1 << 239 | 1 << 158 | 1)
full = pytest.mark.full


def built(field, target, *settings):
    return sources(field, target, "api=field", *settings, proved=False)


def powers_in(output):
    return sorted(set(re.findall(r"void (ec_fe_sqr_\d+)\(", output.files["ec.c"])))


def tables_in(output):
    return set(re.findall(r"ec_fe_sqr_\d+_rows", "".join(output.files.values())))


def is_proved(output, symbol):
    report = prove_function(output.kernel, "ec", tuple(output.files.items()), symbol)
    return report.status is Status.PROVED


def test_a_column_is_the_power_of_its_monomial():
    for k, column in enumerate(linear_maps.squaring_columns(TRINOMIAL, 7)):
        assert column == gf2.reduce(1 << (k << 7), TRINOMIAL.polynomial)


@pytest.mark.parametrize("n", [112, 162, 232, 282, 570])
def test_each_step_of_a_factor_chain_adds_an_earlier_value(n):
    found = chains.factor_chains(n, len(chains.addition_chain(n)) + 1)
    assert found
    for chain in found:
        assert (chain[0], chain[-1]) == (1, n)
        assert all(chain[i] - chain[i - 1] in chain[:i] for i in range(1, len(chain)))


@pytest.mark.parametrize(
    ("field", "target", "settings"),
    [
        (TRINOMIAL, "atmega128", ()),
        (TRINOMIAL, "cortex-m4", ()),
        pytest.param(PENTANOMIAL, "cortex-m0plus", (), marks=full),
        pytest.param(WIDE_TAIL, "cortex-m3", (), marks=full),
        pytest.param(PENTANOMIAL, "rv32imc", (), marks=full),
        pytest.param(PENTANOMIAL, "xscale", (), marks=full),
        pytest.param(PENTANOMIAL, "c", ("word=64", "inv=itoh_tsujii(tables=3)"), marks=full),
        pytest.param(
            TRINOMIAL, "c", ("word=16", "timing=variable", "inv=itoh_tsujii(tables=3)"), marks=full
        ),
    ],
)
def test_the_inverse_by_powers_is_right_and_proved(field, target, settings):
    output = built(field, target, *settings)
    assert powers_in(output)
    assert all(is_proved(output, name) for name in ("ec_fe_sqr", *powers_in(output), "ec_fe_inv"))
    with output.start() as session:
        check_field(session, samples=2)


def test_tables_come_only_within_the_budget_and_the_parameter():
    free = built(TRINOMIAL, "atmega128")
    none = built(TRINOMIAL, "atmega128", "inv=itoh_tsujii(tables=0)")
    tight = built(TRINOMIAL, "atmega128", f"max_flash={none.generated.flash + 4000}")
    assert tables_in(free) and tables_in(tight) and not tables_in(none)
    assert tight.generated.flash <= tight.kernel.choices.max_flash < free.generated.flash
    assert generate(tight.kernel, "ec").files == tight.files


@full
def test_tables_let_the_constant_time_inverse_overtake_euclid():
    fast = built(PENTANOMIAL, "atmega128", "timing=variable")
    small = built(PENTANOMIAL, "atmega128", "timing=variable", "max_flash=12000")
    assert (fast.kernel.choices.inv.name, small.kernel.choices.inv.name) == (
        "itoh_tsujii",
        "eea_opt",
    )
    assert generate(fast.kernel, "ec").files == fast.files


def test_a_wrong_bit_in_a_table_is_refused():
    output = built(TRINOMIAL, "atmega128")
    table = min(tables_in(output))
    head, _, rows = output.files["ec_asm.S"].partition(f"\n{table}:\n")
    entry = list(re.finditer(r"0x[0-9a-f]{2}", rows))[1000]
    rows = f"{rows[: entry.start()]}{int(entry[0], 16) ^ 1:#04x}{rows[entry.end() :]}"
    changed = {**output.files, "ec_asm.S": f"{head}\n{table}:\n{rows}"}
    code, message = outcome(output, changed, table.removeprefix("ec_").removesuffix("_rows"))
    assert code == 3 and "r = a^(2^" in message


def test_one_run_of_squarings_in_place_of_another_is_refused():
    output = built(TRINOMIAL, "cortex-m4")
    changed = edited(output, "ec.c", "fe_inv", r"ec_fe_sqr_\d+\(", "ec_fe_sqr(")
    assert outcome(output, changed, "fe_inv")[0] == 3


def test_a_wrong_swap_is_refused():
    output = built(TRINOMIAL, "cortex-m4")
    name = powers_in(output)[0].removeprefix("ec_")
    changed = edited(output, "ec_asm.S", name, "#0x33333333", "#0x31313131")
    assert outcome(output, changed, name)[0] == 3


def test_a_meaning_that_is_not_linear_has_no_matrix():
    with pytest.raises(UnreadableError, match="not linear"):
        linear_bits(Circuit(), terms.and_(terms.var("a", 4), terms.var("b", 4)))
