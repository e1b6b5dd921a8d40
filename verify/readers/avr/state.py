"""The registers, flags and stack of an AVR, and the meaning of its addresses."""

from collections.abc import Callable
from dataclasses import dataclass

from curvesmith.verify.readers.assembly.addresses import AddressSpace, Stack
from curvesmith.verify.readers.assembly.program import RETURNED
from curvesmith.verify.readers.avr.pages import PagedStack, aligned, is_aligned
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.memory import Address
from curvesmith.verify.symbolic.overlays import Overlaid
from curvesmith.verify.symbolic.run import ConventionError, Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import FaultError, UnreadableError

FLAGS = "CZNVSHTI"
SPL, SPH, SREG = 0x3D, 0x3E, 0x3F

_STACK_BYTES = 0x4000
_INTERRUPTED = "an interrupt could come between the writes to the stack pointer"


@dataclass(frozen=True)
class Indirect:
    """X, Y or Z as an operand."""

    register: int
    displacement: int = 0
    step: int = 0  # -1 before the access, +1 after it


@dataclass(frozen=True)
class LowHalf:
    """The last addition or subtraction that took no carry in, and the carry that it gave."""

    register: int
    a: Term
    b: Term
    subtract: bool
    result: Term
    carry: Callable[[], Term]


class Cpu:
    def __init__(self, run: Run, ram: int | None = None) -> None:
        self.run = run
        self.r = [run.input(f"r{n} on entry", 8) for n in range(32)]
        # Few flags are ever looked at, so each is computed only then.
        self.flags: dict[str, Callable[[], Term]] = {}
        self.write_status(run.input("SREG on entry", 8))
        self.pc = RETURNED
        self.skip = False
        self.low_half: LowHalf | None = None
        self.clock = 0  # instructions so far
        self.stack: Stack = PagedStack(_STACK_BYTES, ram)
        self.memory = AddressSpace(run, 16)
        self.memory.place(self.stack)
        self._interrupts_on_entry = self.flag("I")
        self._resolved: dict[tuple[Term, Term], Address] = {}
        self._status_written = -1
        self._half_written: tuple[int, Term] | None = None

    def flag(self, name: str) -> Term:
        return self.flags[name]()

    def set_flag(self, name: str, value: Term) -> None:
        self.flags[name] = lambda: value

    def write_status(self, value: Term) -> None:
        for index, name in enumerate(FLAGS):
            self.set_flag(name, terms.bit(value, index))

    def pair(self, low: int) -> Term:
        return terms.concat(self.r[low : low + 2])

    def set_pair(self, low: int, value: Term) -> None:
        self.r[low : low + 2] = terms.extract(value, 0, 8), terms.extract(value, 8, 8)

    def access(self, operand: Indirect, data_register: int, in_flash: bool = False) -> Address:
        low = operand.register
        if operand.step and data_register in (low, low + 1):
            raise FaultError("the result is undefined when a pointer that moves holds the data")
        address = self._resolve(self.r[low], self.r[low + 1])
        if (address.region in self.memory.tables.values()) != in_flash:
            raise FaultError(f"it reaches for {address.region.name} in the wrong address space")
        if address.selector is not None or self.run.is_traced:
            self.run.observe(address.region.leak, self.pair(low))
        if operand.step:
            # In its simplest form, so that a long walk does not grow the pointer's expression.
            is_fixed = address.selector is None and address.region in self.memory.starts
            pointer = (
                self.memory.pointer(address.region, address.offset) if is_fixed else self.pair(low)
            )
            self.set_pair(low, terms.add(pointer, terms.const(operand.step, 16)))
            self._resolved[self.r[low], self.r[low + 1]] = address + operand.step
        distance = operand.displacement + min(operand.step, 0)
        return address + distance if distance else address

    def push(self, value: Term) -> None:
        self._refuse_half_written()
        self.stack.push(value)

    def pop(self) -> Term:
        self._refuse_half_written()
        return self.stack.pop(1)

    def call(self, target: int) -> None:
        link = self.memory.link(self.pc)
        self.push(terms.extract(link, 0, 8))
        self.push(terms.extract(link, 8, 8))
        self.pc = target

    def return_to_caller(self) -> None:
        high, low = self.pop(), self.pop()
        self.pc = self.memory.follow(terms.concat([low, high]))

    def read_port(self, port: int) -> Term:
        if port == SREG:
            return terms.concat(self.flag(name) for name in FLAGS)
        self._refuse_half_written()
        pointer = self.memory.pointer(self.stack, self.stack.top - 1)
        return terms.extract(pointer, 8 * (port - SPL), 8)

    def write_port(self, port: int, value: Term) -> None:
        if port == SREG:
            if self.flag("I").known == 0:
                self._status_written = self.clock
            self.write_status(value)
        elif self._half_written is None:
            if self.flag("I").known != 0:
                raise ConventionError(_INTERRUPTED)
            self._half_written = port, value
        else:
            halves = dict([self._half_written, (port, value)])
            if len(halves) < 2:
                raise UnreadableError("one half of the stack pointer is written twice")
            address = self._resolve(halves[SPL], halves[SPH])
            if address.region is not self.stack:
                raise ConventionError("the stack pointer leaves the stack")
            self.stack.move(address.offset + 1)
            self._half_written = None

    def tick(self) -> None:
        """Between two instructions, where an interrupt can come."""
        # One more instruction always runs after interrupts are turned back on.
        shielded = self._status_written == self.clock
        if self._half_written and not shielded and self.flag("I").known != 0:
            raise ConventionError(_INTERRUPTED)
        if not terms.same(self.flag("I"), self._interrupts_on_entry) and self.flag("I").known != 0:
            raise ConventionError("it may turn interrupts on where its caller had them off")
        self.clock += 1

    def check_interrupts_restored(self) -> None:
        restored = terms.equal(self.flag("I"), self._interrupts_on_entry)
        self.run.require_convention(restored, "the interrupt flag is not restored")

    def _refuse_half_written(self) -> None:
        if self._half_written:
            raise FaultError("the stack is used while half of its pointer is written")

    def _resolve(self, low: Term, high: Term) -> Address:
        if (low, high) not in self._resolved:
            if is_aligned(low, high) and isinstance(whole := self.memory.region_of(high), Overlaid):
                self._resolved[low, high] = aligned(whole, self.memory, low, high)
            else:
                self._resolved[low, high] = self.memory.resolve(terms.concat([low, high]))
        return self._resolved[low, high]
