"""The registers, flags and memory of a 32-bit ARM core."""

from curvesmith.verify.readers.assembly.addresses import Stack
from curvesmith.verify.readers.assembly.core import STACK_BYTES, Core
from curvesmith.verify.symbolic.run import ConventionError, Run
from curvesmith.verify.symbolic.terms import Term

IP, SP, LR, PC = 12, 13, 14, 15


class Cpu(Core):
    def __init__(self, run: Run, ram: int | None = None) -> None:
        super().__init__(run, (f"r{n}" for n in range(PC)), 32, Stack(STACK_BYTES, ram), 8)
        self.r[SP] = self.stack_pointer()
        self.forget("NZCV")

    def write(self, register: int, value: Term) -> None:
        if register == PC:
            self.pc = self.memory.follow(value)
        else:
            self.r[register] = self.move_stack(value, 4) if register == SP else value

    def call(self, target: int) -> None:
        self.pass_veneer()
        self.r[LR], self.pc = self.memory.link(self.pc), target

    def call_global(self, target: int) -> None:
        if self.stack.depth % 8:
            raise ConventionError("the stack pointer is not aligned to 8 bytes at this call")
        self.call(target)

    def pass_veneer(self) -> None:
        """The linker may put code in the way to a function, which is free to use ip."""
        self.r[IP] = self.unknown("ip", 32)
