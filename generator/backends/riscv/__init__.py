"""Field kernels in RV32IMC assembly, with Zbb and Zbc where the target has them."""

from curvesmith.generator.backends.riscv.backend import RiscvBackend

__all__ = ["RiscvBackend"]
