"""Ways in which small elliptic-curve libraries have failed with a compiler or on a part."""

import pytest

from curvesmith.measure.benchmark import checked_call
from tests.support import big_endian, tools
from tests.support.exchanges import check_each_function, full_kernel, one_of_each

pytestmark = pytest.mark.xdist_group("protocols")
full = pytest.mark.full


def curves(quick, *others):
    return pytest.mark.parametrize("curve", [quick, *(pytest.param(c, marks=full) for c in others)])


@curves("b163", "oef160")
def test_buffers_may_lie_at_odd_addresses(running, curve):
    """The session puts them there, and a Cortex-M0+ faults on an unaligned access."""
    check_each_function(running(curve, "cortex-m0plus"))


@curves("k233", "c2pnb176v1", "oef160")
def test_a_big_endian_host_gets_the_same_bytes(tmp_path, curve):
    assert big_endian.status_of(full_kernel(curve, "c"), "self_test", tmp_path) == 0


@full
@pytest.mark.parametrize("curve", ["k83", "oef134"])
def test_c_with_a_16_bit_int_gives_the_same_results(curve):
    with full_kernel(curve, "atmega128", "language=c").start() as session:
        check_each_function(session)


@full
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-Os -flto"])  # all other tests use -Os
@pytest.mark.parametrize(
    ("curve", "target"), [("k83", "atmega128"), ("sect113r1", "atmega128"), ("k83", "cortex-m4")]
)
def test_the_abi_is_kept_at_any_optimisation_level(curve, target, flags):
    """The session fails a call that does not restore a register, Y and r1 among them."""
    with full_kernel(curve, target).start(flags=flags.split()) as session:
        check_each_function(session)


@full
@pytest.mark.parametrize("curve", ["k163", "sect113r1"])
def test_auto_fits_an_atmega328p_and_states_its_need(running, curve):
    session, stated = running(curve, "atmega328p"), full_kernel(curve, "atmega328p").generated
    cases = one_of_each(session)
    for function in ("ecdsa_sign", "elgamal_decrypt"):
        checked_call(session, cases[function])
    assert session.program.static_ram + session.deepest_stack <= stated.ram < 2048
    assert session.program.flash <= stated.flash < 32768


@full
@pytest.mark.parametrize("curve", ["k83", "sect113r1"])
def test_the_watchdog_has_a_hook_that_is_off_by_default(curve):
    assert "ec_watchdog" not in "".join(full_kernel(curve, "atmega128").files.values())
    with full_kernel(curve, "atmega128", "watchdog=hook").start() as session:
        cases = one_of_each(session)
        results = {name: session.call(name, *case.inputs) for name, case in cases.items()}
    assert all(results[name].output == case.output for name, case in cases.items())
    assert max(result.silence for result in results.values()) < results["point_mul"].cycles / 3


TWO_CURVES = """
#include "one.h"
#include "other.h"

int main() { return one_self_test() || other_self_test(); }
"""


@pytest.mark.parametrize(
    ("target", "cc", "cxx", "cpu"),
    [
        ("c", "gcc", "g++", []),
        pytest.param("atmega128", "avr-gcc", "avr-g++", ["-mmcu=atmega128", "-Os"], marks=full),
    ],
)
def test_two_curves_share_a_program_in_cxx(tmp_path, target, cc, cxx, cpu):
    files = {"main.cpp": TWO_CURVES}
    for prefix, curve in (("one", "k163"), ("other", "sect113r1")):
        files |= full_kernel(curve, target, prefix=prefix).files
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    flags = [*cpu, "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    tools.run(cc, *flags, "-c", "one.c", "one_asm.S", "other.c", "other_asm.S", cwd=tmp_path)
    objects = [path.name for path in tmp_path.glob("*.o")]
    tools.run(cxx, *flags, "-std=c++11", "main.cpp", *objects, "-o", "program", cwd=tmp_path)
    if target == "c":
        tools.run(str(tmp_path / "program"))
