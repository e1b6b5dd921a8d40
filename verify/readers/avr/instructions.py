"""One record for each AVR instruction: its operands and its meaning.

The meanings are trusted, so the tests compare each with a simulator on random states.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from curvesmith.verify.readers.avr.state import FLAGS, Cpu, Indirect, LowHalf
from curvesmith.verify.symbolic.terms import (
    FALSE,
    PLACEMENT,
    TRUE,
    Term,
    add,
    and_,
    bit,
    concat,
    const,
    equal,
    extract,
    invert,
    is_zero,
    mul,
    or_,
    resize,
    sub,
    xor,
)

Operand = Any  # a register's number, a Term for an immediate, an Indirect, or a jump's target


@dataclass(frozen=True)
class Instruction:
    """Operands, a letter each, as `operands.py` reads them; then what the instruction does."""

    operands: str
    meaning: Callable[..., None]


def _byte(cpu: Cpu, source: int | Term) -> Term:
    return cpu.r[source] if isinstance(source, int) else source


def _set_result_flags(cpu: Cpu, result: Term, overflow: Callable[[], Term]) -> None:
    negative = partial(bit, result, result.width - 1)
    cpu.flags.update(
        Z=partial(is_zero, result), N=negative, V=overflow, S=lambda: xor(negative(), overflow())
    )


def _sum(cpu: Cpu, a: Term, b: Term, carry: Term, subtract: bool) -> Term:
    top = a.width - 1
    if a is b and not subtract:  # a shift: written so, it stays linear
        wide = concat([carry, a])
    else:
        step = sub if subtract else add
        wide = step(step(resize(a, top + 2), resize(b, top + 2)), resize(carry, top + 2))
    result = resize(wide, a.width)

    def carry_into(position: int) -> Term:
        return xor(xor(bit(a, position), bit(b, position)), bit(result, position))

    _set_result_flags(cpu, result, lambda: xor(carry_into(top), bit(wide, top + 1)))
    cpu.flags.update(C=partial(bit, wide, top + 1), H=partial(carry_into, 4))
    return result


def _arithmetic(
    cpu: Cpu, d: int, source: int | Term, *, subtract: bool, chained: bool, write: bool = True
) -> None:
    a, b, was_zero, carry = cpu.r[d], _byte(cpu, source), cpu.flags["Z"], cpu.flags["C"]
    if subtract and a is b:  # a mask from the carry, whatever the register held
        a = b = const(0, 8)
    result = _sum(cpu, a, b, carry() if chained else FALSE, subtract)
    if subtract and chained:
        cpu.flags["Z"] = partial(and_, was_zero(), is_zero(result))
    if not write:
        return
    cpu.r[d], low = result, cpu.low_half
    if not chained:
        cpu.low_half = LowHalf(d, a, b, subtract, result, cpu.flags["C"])
    elif low and low.carry is carry and low.subtract == subtract and result.depends & PLACEMENT:
        # The same two bytes as one 16-bit sum, in which Z3 cancels an address without search.
        whole = (sub if subtract else add)(concat([low.a, a]), concat([low.b, b]))
        if cpu.r[low.register] is low.result:
            cpu.r[low.register] = extract(whole, 0, 8)
        cpu.r[d] = extract(whole, 8, 8)


def _keeping(flags: str, meaning: Callable[..., None]) -> Callable[..., None]:
    def run(cpu: Cpu, *operands: Operand) -> None:
        kept = {flag: cpu.flags[flag] for flag in flags}
        meaning(cpu, *operands)
        cpu.flags.update(kept)

    return run


def _word_arithmetic(cpu: Cpu, d: int, amount: int, *, subtract: bool) -> None:
    cpu.set_pair(d, _sum(cpu, cpu.pair(d), const(amount, 16), FALSE, subtract))


def _logic(operation: Callable[[Term, Term], Term], cpu: Cpu, d: int, source: int | Term) -> None:
    cpu.r[d] = operation(cpu.r[d], _byte(cpu, source))
    _set_result_flags(cpu, cpu.r[d], lambda: FALSE)


def _complement(cpu: Cpu, d: int) -> None:
    _logic(xor, cpu, d, const(0xFF, 8))
    cpu.set_flag("C", TRUE)


def _negate(cpu: Cpu, d: int) -> None:
    cpu.r[d] = _sum(cpu, const(0, 8), cpu.r[d], FALSE, subtract=True)


def _shift_right(incoming: Callable[[Cpu, Term], Term], cpu: Cpu, d: int) -> None:
    old = cpu.r[d]
    top = incoming(cpu, old)
    cpu.r[d] = concat([extract(old, 1, 7), top])
    _set_result_flags(cpu, cpu.r[d], lambda: xor(top, bit(old, 0)))
    cpu.flags["C"] = partial(bit, old, 0)


def _multiply(cpu: Cpu, d: int, r: int) -> None:
    product = mul(resize(cpu.r[d], 16), resize(cpu.r[r], 16))
    cpu.set_pair(0, product)
    cpu.flags.update(C=partial(bit, product, 15), Z=partial(is_zero, product))


def _move(cpu: Cpu, d: int, source: int | Term) -> None:
    cpu.r[d] = _byte(cpu, source)


def _move_word(cpu: Cpu, d: int, r: int) -> None:
    cpu.r[d : d + 2] = cpu.r[r : r + 2]


def _swap(cpu: Cpu, d: int) -> None:
    cpu.r[d] = concat([extract(cpu.r[d], 4, 4), extract(cpu.r[d], 0, 4)])


def _load_bit(cpu: Cpu, d: int, index: int) -> None:
    cpu.r[d] = concat(cpu.flag("T") if i == index else bit(cpu.r[d], i) for i in range(8))


def _load(cpu: Cpu, d: int, source: Indirect, *, from_flash: bool = False) -> None:
    cpu.r[d] = cpu.access(source, d, from_flash).load(1)


def _store(cpu: Cpu, target: Indirect, r: int) -> None:
    cpu.access(target, r).store(cpu.r[r])


def _branch(flag: str, when: bool, cpu: Cpu, target: int) -> None:
    if cpu.run.decide(cpu.flag(flag)) == when:
        cpu.pc = target


def _skip(cpu: Cpu, condition: Term) -> None:
    cpu.skip = cpu.run.decide(condition)


def _jump(cpu: Cpu, target: int) -> None:
    cpu.pc = target


def _on_itself(meaning: Callable[..., None]) -> Instruction:
    return Instruction("r", lambda cpu, d: meaning(cpu, d, d))


_add = partial(_arithmetic, subtract=False, chained=False)
_adc = partial(_arithmetic, subtract=False, chained=True)
_sub = partial(_arithmetic, subtract=True, chained=False)
_sbc = partial(_arithmetic, subtract=True, chained=True)
_BRANCHES = {
    "C": ("brcs brlo", "brcc brsh"),
    "Z": ("breq", "brne"),
    "N": ("brmi", "brpl"),
    "V": ("brvs", "brvc"),
    "S": ("brlt", "brge"),
    "H": ("brhs", "brhc"),
    "T": ("brts", "brtc"),
}

INSTRUCTIONS: dict[str, Instruction] = {
    "add": Instruction("rr", _add),
    "adc": Instruction("rr", _adc),
    "sub": Instruction("rr", _sub),
    "sbc": Instruction("rr", _sbc),
    "subi": Instruction("hk", _sub),
    "sbci": Instruction("hk", _sbc),
    "cp": Instruction("rr", partial(_sub, write=False)),
    "cpc": Instruction("rr", partial(_sbc, write=False)),
    "cpi": Instruction("hk", partial(_sub, write=False)),
    "adiw": Instruction("wq", _keeping("H", partial(_word_arithmetic, subtract=False))),
    "sbiw": Instruction("wq", _keeping("H", partial(_word_arithmetic, subtract=True))),
    "inc": Instruction("r", _keeping("CH", lambda cpu, d: _add(cpu, d, const(1, 8)))),
    "dec": Instruction("r", _keeping("CH", lambda cpu, d: _sub(cpu, d, const(1, 8)))),
    "neg": Instruction("r", _negate),
    "mul": Instruction("rr", _multiply),
    "and": Instruction("rr", partial(_logic, and_)),
    "or": Instruction("rr", partial(_logic, or_)),
    "eor": Instruction("rr", partial(_logic, xor)),
    "andi": Instruction("hk", partial(_logic, and_)),
    "ori": Instruction("hk", partial(_logic, or_)),
    "com": Instruction("r", _complement),
    "clr": _on_itself(partial(_logic, xor)),
    "tst": _on_itself(partial(_logic, and_)),
    "lsl": _on_itself(_add),
    "rol": _on_itself(_adc),
    "lsr": Instruction("r", partial(_shift_right, lambda cpu, old: FALSE)),
    "asr": Instruction("r", partial(_shift_right, lambda cpu, old: bit(old, 7))),
    "ror": Instruction("r", partial(_shift_right, lambda cpu, old: cpu.flag("C"))),
    "swap": Instruction("r", _swap),
    "bst": Instruction("rb", lambda cpu, d, index: cpu.set_flag("T", bit(cpu.r[d], index))),
    "bld": Instruction("rb", _load_bit),
    "mov": Instruction("rr", _move),
    "movw": Instruction("ee", _move_word),
    "ldi": Instruction("hk", _move),
    "ser": Instruction("h", lambda cpu, d: _move(cpu, d, const(0xFF, 8))),
    "ld": Instruction("rp", _load),
    "ldd": Instruction("ro", _load),
    "lpm": Instruction("rz", partial(_load, from_flash=True)),
    "st": Instruction("pr", _store),
    "std": Instruction("or", _store),
    "push": Instruction("r", lambda cpu, r: cpu.push(cpu.r[r])),
    "pop": Instruction("r", lambda cpu, d: _move(cpu, d, cpu.pop())),
    "in": Instruction("ri", lambda cpu, d, port: _move(cpu, d, cpu.read_port(port))),
    "out": Instruction("ir", lambda cpu, port, r: cpu.write_port(port, cpu.r[r])),
    "nop": Instruction("", lambda cpu: None),
    "cpse": Instruction("rr", lambda cpu, d, r: _skip(cpu, equal(cpu.r[d], cpu.r[r]))),
    "sbrs": Instruction("rb", lambda cpu, r, index: _skip(cpu, bit(cpu.r[r], index))),
    "sbrc": Instruction("rb", lambda cpu, r, index: _skip(cpu, invert(bit(cpu.r[r], index)))),
    "rjmp": Instruction("l", _jump),
    "jmp": Instruction("l", _jump),
    "rcall": Instruction("l", Cpu.call),
    "call": Instruction("l", Cpu.call),
    "ret": Instruction("", Cpu.return_to_caller),
    **{
        f"{verb}{flag.lower()}": Instruction("", partial(Cpu.set_flag, name=flag, value=value))
        for flag in FLAGS
        for verb, value in (("se", TRUE), ("cl", FALSE))
    },
    **{
        mnemonic: Instruction("l", partial(_branch, flag, when))
        for flag, spellings in _BRANCHES.items()
        for when, names in zip((True, False), spellings, strict=True)
        for mnemonic in names.split()
    },
}
