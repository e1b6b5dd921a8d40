"""The cycles by which designs are ranked: a model of each core, with no wait states or misses."""

from collections.abc import Mapping

from curvesmith.generator.backends.arm.steps import Line
from curvesmith.isa.arm import PC, Instruction

_BRANCHES = ("b", "bne", "bl", "bx")  # `beq` leaves a loop, so it is seldom taken
_LOADS = ("ldr", "ldrh", "ldrb")
_LISTS = ("push", "pop")
_MULTIPLES = ("ldm", "stm", "ldm!", "stm!", "ldrd")
_M3_MULTIPLIES = {"mla": 2, "mls": 2, "umull": 5, "umlal": 7}
_XSCALE_LOAD_LATENCY = 3


def cycles(lines: list[Line], core: str, added: Mapping[str, int], count: int) -> int:
    """`added` has the cycles of the target's own opcodes, and `count` is the run-time count."""
    total, times, clock = 0, [1], 0
    ready: dict[int, int] = {}
    previous = ""
    for line in lines:
        if line.opens:
            times.append(times[-1] * line.opens.at(count))
        if instruction := line.instruction:
            name = instruction.mnemonic.removesuffix(".w")
            if line.is_added:
                taken = added[name]
            elif core == "xscale":
                taken = _xscale(name, instruction)
            else:
                taken = _cortex_m(core, name, instruction, previous)
            if core == "xscale":
                taken += max([0, *(ready.get(r, 0) - clock for r in instruction.registers)])
                clock += taken
                if name in _LOADS:
                    ready[instruction.registers[0]] = clock + _XSCALE_LOAD_LATENCY - 1
            total, previous = total + times[-1] * taken, name
        if line.closes:
            times.pop()
    return total


def calls(lines: list[Line], symbol: str, count: int) -> int:
    """How often the lines call it."""
    total, times = 0, [1]
    for line in lines:
        if line.opens:
            times.append(times[-1] * line.opens.at(count))
        if line.instruction and line.instruction.symbol == symbol:
            total += times[-1]
        if line.closes:
            times.pop()
    return total


def _cortex_m(core: str, name: str, instruction: Instruction, previous: str) -> int:
    is_m0 = core == "cortex-m0plus"
    if name in _LISTS:
        return 1 + len(instruction.registers) + 2 * (PC in instruction.registers)
    if name in _MULTIPLES:
        return len(instruction.registers)
    if name in _BRANCHES:
        return 2 if is_m0 and name != "bl" else 3
    if name in (*_LOADS, "str"):
        # On the M3 and M4 a transfer overlaps the load before it.
        return 1 if not is_m0 and (name == "str" or previous in _LOADS) else 2
    return _M3_MULTIPLIES.get(name, 1) if core == "cortex-m3" else 1


def _xscale(name: str, instruction: Instruction) -> int:
    if name in _LISTS:
        return 2 + len(instruction.registers) + 5 * (PC in instruction.registers)
    return {"bx": 5, "umull": 4, "umlal": 4, "mul": 3, "mla": 3}.get(name, 1)
