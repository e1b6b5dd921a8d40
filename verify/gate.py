"""Running every proof of a program, on all cores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from curvesmith.errors import Diagnostic, ProofFailedError, ProofUnfinishedError
from curvesmith.model import Kernel
from curvesmith.verify.audit import Audit
from curvesmith.verify.entries import Proof
from curvesmith.verify.plan import plan
from curvesmith.verify.program import DataModel, Image, Program, StackBounds, data_models
from curvesmith.verify.proofs.verdict import Ledger
from curvesmith.verify.reliance import settle
from curvesmith.verify.report import FunctionReport
from curvesmith.verify.trouble import CodeError, UnreadableError
from curvesmith.workers import run_all

# Told the functions that are still open, and how many there are in all.
Progress = Callable[[list[str], int], None]
Outcome = FunctionReport | ProofFailedError | ProofUnfinishedError
Files = tuple[tuple[str, str], ...]

_SLOWEST = ("fe_mul", "fe_mul_prepared", "fe_mul_add", "_multiply")


@dataclass(frozen=True)
class Job:
    kernel: Kernel
    prefix: str
    files: Files
    stack: StackBounds = ()
    image: Image | None = None  # its bytes stand in place of the assembly file
    is_audited: bool = False  # whether each obligation's assumptions must be shown to be possible
    smtlib: Path | None = None  # where an audit writes the obligations

    def program(self) -> Program:
        return _read(self, data_models(self.kernel.target)[0])[0]

    def functions(self) -> list[str]:
        return list(_read(self, data_models(self.kernel.target)[0])[1])


def prove(
    kernel: Kernel,
    prefix: str,
    files: Mapping[str, str],
    progress: Progress | None = None,
    stack: StackBounds = (),
) -> tuple[FunctionReport, ...]:
    """Returns only if every proof passed; a proof counts on those of the functions it calls."""
    job = Job(kernel, prefix, tuple(files.items()), stack)
    found = outcomes(job, job.functions(), progress)
    raise_failures(list(found.values()))
    return settle([r for r in found.values() if isinstance(r, FunctionReport)], prefix)


def outcomes(job: Job, names: Sequence[str], progress: Progress | None) -> dict[str, Outcome]:
    slowest_first = sorted(names, key=lambda name: not name.endswith(_SLOWEST))

    def report(remaining: list[str]) -> None:
        if progress:
            progress(remaining, len(names))

    work = partial(outcome, job)
    results = run_all(work, slowest_first, report, "a proof", ProofUnfinishedError)
    by_name = dict(zip(slowest_first, results, strict=True))
    return {name: by_name[name] for name in names}


def raise_failures(results: Sequence[object]) -> None:
    """What is known to be wrong comes before what is only unproved."""
    for kind in (ProofFailedError, ProofUnfinishedError):
        if errors := [error for error in results if isinstance(error, kind)]:
            raise kind(*(diagnostic for error in errors for diagnostic in error.diagnostics))


def prove_function(
    kernel: Kernel, prefix: str, files: Files, name: str, stack: StackBounds = ()
) -> Outcome:
    return outcome(Job(kernel, prefix, files, stack), name)


def outcome(job: Job, name: str) -> Outcome:
    ledger = Ledger(name, job.program().definitions()[name][0])
    if job.is_audited:
        ledger.audit = Audit(ledger, job.smtlib, name + ".object" * bool(job.image))
    try:
        report = _in_each_model(job, ledger)
    except (ProofFailedError, ProofUnfinishedError) as error:
        return error
    except CodeError as error:
        return ledger.unfinished(_cause(error), error.place)
    except (MemoryError, RecursionError):
        return ledger.unfinished("it is too large for the memory at hand")
    return replace(
        report,
        findings=tuple(ledger.findings.values()),
        relies_on=tuple(f"{job.prefix}_{callee}" for callee in sorted(ledger.relies_on)),
        efforts=ledger.efforts,
    )


def _in_each_model(job: Job, ledger: Ledger) -> FunctionReport:
    """The ledger does not ask Z3 again for an obligation that comes out the same."""
    first, *others = data_models(job.kernel.target)
    program, proofs = _read(job, first)
    report = proofs[ledger.function](ledger)
    for model in others:
        if model.int_bits != first.int_bits or program.may_use_size(ledger.function):
            ledger.setting = f"with {model}"
            report = _read(job, model)[1][ledger.function](ledger)
    return report


@lru_cache(maxsize=3)
def _read(job: Job, model: DataModel) -> tuple[Program, dict[str, Proof]]:
    try:
        program = Program(job.kernel, job.prefix, dict(job.files), model, job.stack, job.image)
        return program, plan(program)
    except CodeError as error:
        raise ProofUnfinishedError(Diagnostic(_cause(error), error.place)) from None
    except RecursionError:
        message = f"{job.prefix}.c nests too deeply to be read"
        raise ProofUnfinishedError(Diagnostic(message)) from None


def _cause(error: CodeError) -> str:
    unreadable = isinstance(error, UnreadableError)
    return f"the verifier cannot read this: {error.message}" if unreadable else error.message
