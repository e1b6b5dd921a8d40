"""The AVR allocator and peepholes, and what the assembly says of itself."""

import dataclasses
import random
import re

import pytest

from curvesmith.dsl import load_kernel
from curvesmith.generator import generate
from curvesmith.generator.backends.avr.allocator import allocate
from curvesmith.generator.backends.avr.peephole import improve
from curvesmith.generator.backends.avr.steps import SPILLS, Action, Selection, Step, op
from curvesmith.measure import bench

CONSTANTS = {-1: 0, -2: 21}
CALL_CYCLES = 4


def random_steps(rng, pressure):
    steps, alive, fresh = [], [], iter(range(10**6))
    for position in range(400):
        if len(alive) < 3 or (len(alive) < pressure and rng.random() < 0.5):
            step = Step(Action.LOAD, (next(fresh),), number=position)
        else:
            a, b, c = (rng.choice([*alive, *CONSTANTS]) for _ in range(3))
            x, y, z = next(fresh), next(fresh), next(fresh)
            kinds = [
                Step(Action.ALU, (x,), (a, b), "eor"),
                Step(Action.ALU, (x,), (a,), "andi", 15),
                Step(Action.CHAIN, (x, y, z), (a, b, c), number=1),
                Step(Action.MULTIPLY, (x, y), (a, b)),
                Step(Action.STORE, (), (a,)),
                Step(Action.CALL),
            ]
            [step] = rng.choices(kinds, weights=(20, 20, 10, 20, 20, 1))
        steps.append(step)
        alive += step.results
        while len(alive) > pressure:
            steps.append(Step(Action.STORE, (), (alive.pop(rng.randrange(len(alive))),)))
    return steps


def stored(steps, registers, calls_clobber):
    """A fingerprint of how each stored value was computed."""
    outputs, slots = [], {}
    for step in steps:
        values = [registers[source] for source in step.sources]
        if step.action is Action.CALL and calls_clobber:
            registers.clear()
        elif step.action is Action.STORE and step.array is SPILLS:
            slots[step.number] = values[0]
        elif step.action is Action.STORE:
            outputs += values
        elif step.action is Action.MULTIPLY and calls_clobber:
            registers[0] = registers[1] = None
        for i, result in enumerate(step.results):
            if step.array is SPILLS:
                registers[result] = slots[step.number]
            elif step.action in (Action.MOVE, Action.CONSTANT):
                registers[result] = values[0] if values else step.number
            else:
                operands = sorted(values) if step.text == "eor" else values
                registers[result] = hash((step.action, step.number, i, *operands))
    return outputs


@pytest.mark.parametrize("pressure", [6, 24, 26, 60])
@pytest.mark.parametrize("seed", range(5))
def test_allocation_keeps_the_meaning_and_the_constraints(seed, pressure):
    steps = random_steps(random.Random(seed), pressure)
    allocated = allocate(Selection(steps, CONSTANTS, {})).steps
    assert stored(allocated, {}, True) == stored(steps, dict(CONSTANTS), False)
    for step in allocated:
        assert set(step.sources) <= set(range(26))
        assert set(step.results) <= set(range(0 if step.action is Action.MULTIPLY else 2, 26))
        assert step.results[: step.tied] == step.sources[: step.tied]
        assert len(set(step.results)) == len(step.results)
        if step.needs_upper or (step.action is Action.CONSTANT and step.number):
            assert step.results[0] >= 16


@pytest.mark.parametrize(("values", "slots"), [(24, 0), (27, 3)])
def test_only_what_does_not_fit_is_spilled(values, slots):
    steps = [Step(Action.LOAD, (value,)) for value in range(values)]
    steps += [Step(Action.STORE, (), (value,)) for value in range(values)]
    assert allocate(Selection(steps, {}, {})).spill_slots == slots


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([op("mov", 5, 5)], []),
        ([op("mov", 19, 1), op("mov", 18, 0)], [op("movw", 18, 0)]),
        ([op("std", "Y+3", 7), op("ldd", 7, "Y+3")], [op("std", "Y+3", 7)]),
        ([op("mov", 19, 0), op("mov", 20, 1)], None),
        ([op("std", "Y+3", 7), op("ldd", 8, "Y+3")], None),
    ],
)
def test_peepholes(before, after):
    assert improve(before) == (before if after is None else after)


@pytest.mark.parametrize("curve", ["k163", "k233"])
def test_the_stated_cycles_are_those_of_the_simulator(curve):
    generated = generate(load_kernel(curve, target="atmega128", settings=["api=field"]), "ec")
    measured = bench(generated.kernel, "ec", generated.files).cycles
    for name in ("fe_add", "fe_mul", "fe_sqr"):
        stated = re.search(rf"; ec_{name}\(.*?Always (\d+)", generated.files["ec_asm.S"], re.DOTALL)
        assert measured[name].min == measured[name].max == int(stated[1]) + CALL_CYCLES


def test_a_multiplier_that_may_finish_early_is_not_used():
    kernel = load_kernel("k163", target="atmega128", settings=["api=field"])
    target = dataclasses.replace(kernel.target, constant_time_multiplier=False)
    generated = generate(dataclasses.replace(kernel, target=target), "ec")
    assert str(generated.kernel.choices.mul) == "comb(window = 4, aligned = 1)"
    assert not re.search(r"^ +mul ", generated.files["ec_asm.S"], re.MULTILINE)
    assert bench(generated.kernel, "ec", generated.files).cycles["fe_mul"].max < 6000
