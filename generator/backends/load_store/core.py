"""What the shared passes know of an instruction set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from curvesmith.generator.backends.load_store.steps import Step


@dataclass(frozen=True)
class Mnemonics:
    move: str
    load: str
    store: str
    call: str
    left: str
    right: str
    xor: str
    and_: str
    or_: str


@dataclass(frozen=True)
class Core:
    names: Mnemonics
    registers: Sequence[int]  # those that hold values, in the order in which they are taken
    arguments: Sequence[int]  # results come back in these too
    stack_pointer: int
    offsets: range  # those that a load or a store of a word can add to its base
    stack_offsets: range
    homes: Sequence[int] = ()  # registers that can only hold spills; the first needs no saving
    commutative: Collection[str] = ()  # of the steps that overwrite their first source
    sets_carry: Collection[str] = ()
    takes_carry: Collection[str] = ()

    def needs_carry(self, step: Step, is_needed_after: bool) -> bool:
        """Whether the carry flag matters ahead of the step."""
        passes_it_on = is_needed_after and step.mnemonic not in self.sets_carry
        return step.mnemonic in self.takes_carry or passes_it_on
