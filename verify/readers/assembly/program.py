"""An assembly file, decoded whole before any of it runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, Protocol, TypeVar

from curvesmith.model import Target
from curvesmith.verify.readers.assembly import opcodes
from curvesmith.verify.readers.assembly.addresses import Stack
from curvesmith.verify.readers.assembly.listing import WORD, Dialect, Line, Listing
from curvesmith.verify.readers.source import Source
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.memory import Region
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import CodeError, FaultError

RETURNED = -1  # the program counter once the outermost function has returned


class State(Protocol):
    run: Run
    r: list[Term]
    pc: int
    stack: Stack


Cpu = TypeVar("Cpu", bound=State)
Decoded = tuple[Callable[..., None], Sequence[Any]]  # it is called with the CPU and the operands


class AssemblyProgram(ABC, Generic[Cpu]):
    def __init__(self, source: Source, target: Target, dialect: Dialect) -> None:
        self.target, self.word = target, target.word or 0
        self.listing = listing = Listing(source, dialect)
        self.exported = {name: source.place(line) for name, line in listing.exported.items()}
        self._code: list[Decoded] = []
        for index, line in enumerate(listing.code):
            try:
                if line.mnemonic == WORD:
                    self._code.append(
                        (_added, opcodes.decode(target.opcodes, int(line.operands[0])))
                    )
                else:
                    self._code.append(
                        self._decode(index, line) if line.mnemonic else (fall_off, ())
                    )
            except CodeError as error:
                error.place = source.place(line.number)
                raise

    def defines(self, name: str) -> bool:
        return name in self.exported and name in self.listing.labels

    @abstractmethod
    def enter(self, run: Run, name: str, arguments: Sequence[Region | Term]) -> Term:
        """Calls a function by the platform's convention, and gives its result register."""

    def defined_part(self, result: Term, bits: int) -> Term:
        """What a caller may count on, of the register that holds a result of this width."""
        return result

    @abstractmethod
    def _decode(self, index: int, line: Line) -> Decoded: ...

    def _name(self, register: int) -> str:
        return f"r{register}"

    def step(self, cpu: Cpu) -> None:
        meaning, operands = self._code[cpu.pc]
        cpu.pc += 1
        meaning(cpu, *operands)

    def _finish(
        self, cpu: Cpu, saved: Sequence[int], check: Callable[[], None] | None = None
    ) -> None:
        """Runs until the outermost return, by which the stack and these registers are restored."""
        before, position = list(cpu.r), cpu.pc
        try:
            while cpu.pc != RETURNED:
                position = cpu.pc
                cpu.run.step()
                self.step(cpu)
            if cpu.stack.depth:
                raise FaultError("the stack pointer is not restored")
            for n in saved:
                cpu.run.require(
                    terms.equal(cpu.r[n], before[n]), f"{self._name(n)} is not restored"
                )
            if check:
                check()
        except CodeError as error:
            error.place = self.listing.source.place(self.listing.code[position].number)
            raise


def fall_off(cpu: State) -> None:
    raise FaultError("it runs past the end of its code")


def _added(cpu: State, *decoded: Any) -> None:
    opcodes.execute(cpu.r, *decoded)
