"""Running every proof of a program, on all cores."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial

from curvesmith.errors import Diagnostic, ProofFailedError, ProofUnfinishedError
from curvesmith.model import Kernel
from curvesmith.verify.plan import Proof, plan
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.report import FunctionReport
from curvesmith.verify.trouble import CodeError, UnreadableError
from curvesmith.workers import run_all

# Told the functions that are still open, and how many there are in all.
Progress = Callable[[list[str], int], None]

_Files = tuple[tuple[str, str], ...]
_SLOWEST = ("fe_mul", "point_mul")


def prove(
    kernel: Kernel, prefix: str, files: Mapping[str, str], progress: Progress | None = None
) -> tuple[FunctionReport, ...]:
    """Returns only if every proof passed; a proof counts on those of the functions it calls."""
    job = (kernel, prefix, tuple(files.items()))
    names = list(_read(*job)[1])
    slowest_first = sorted(names, key=lambda name: not name.endswith(_SLOWEST))

    def report(remaining: list[str]) -> None:
        if progress:
            progress(remaining, len(names))

    work = partial(prove_function, *job)
    results = run_all(work, slowest_first, report, "a proof", ProofUnfinishedError)
    outcomes = dict(zip(slowest_first, results, strict=True))
    for kind in (ProofFailedError, ProofUnfinishedError):
        if errors := [e for name in names if isinstance(e := outcomes[name], kind)]:
            raise kind(*(diagnostic for error in errors for diagnostic in error.diagnostics))
    return tuple(r for name in names if isinstance(r := outcomes[name], FunctionReport))


def prove_function(
    kernel: Kernel, prefix: str, files: _Files, name: str
) -> FunctionReport | ProofFailedError | ProofUnfinishedError:
    program, proofs = _read(kernel, prefix, files)
    ledger = Ledger(name, program.definitions()[name][0])
    try:
        return proofs[name](ledger)
    except (ProofFailedError, ProofUnfinishedError) as error:
        return error
    except CodeError as error:
        return ledger.unfinished(_cause(error), error.place)
    except (MemoryError, RecursionError):
        return ledger.unfinished("it is too large for the memory at hand")


@lru_cache(maxsize=1)
def _read(kernel: Kernel, prefix: str, files: _Files) -> tuple[Program, dict[str, Proof]]:
    try:
        program = Program(kernel, prefix, dict(files))
        return program, plan(program)
    except CodeError as error:
        raise ProofUnfinishedError(Diagnostic(_cause(error), error.place)) from None
    except RecursionError:
        raise ProofUnfinishedError(Diagnostic(f"{prefix}.c nests too deeply to be read")) from None


def _cause(error: CodeError) -> str:
    unreadable = isinstance(error, UnreadableError)
    return f"the verifier cannot read this: {error.message}" if unreadable else error.message
