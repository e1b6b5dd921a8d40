"""`verify`: the way back from a folder, and from what was built of it, to what holds of them."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from curvesmith import manifest
from curvesmith.errors import Diagnostic, ProofError, ProofUnfinishedError
from curvesmith.evidence import Record
from curvesmith.manifest import Recorded
from curvesmith.verify import gate
from curvesmith.verify.gate import Job, Outcome, Progress
from curvesmith.verify.program import Program
from curvesmith.verify.reliance import settle
from curvesmith.verify.report import CLAIMS, Effort, FunctionReport, Property, Status
from curvesmith.verify.safety.claims import is_arithmetic, is_routine

_SOURCE, _OBJECT = "source", "object"


@dataclass
class Review:
    """It goes on after a failure, so that a report can name them all."""

    elf: Path | None = None
    smtlib: Path | None = None  # a folder that exists
    progress: Progress | None = None
    records: list[Record] = field(default_factory=list)
    failures: list[ProofError] = field(default_factory=list)

    def of_folder(self, directory: Path) -> None:
        kernels = {p: manifest.read(directory, p) for p in manifest.prefixes_in(directory)}
        built = self._built(self.elf, kernels) if self.elf else {}
        for prefix, recorded in kernels.items():
            files = tuple(recorded.files.items())
            job = Job(recorded.kernel, prefix, files, recorded.stack, None, True, self.smtlib)
            # As `cat P.h P.c P_asm.S | sha256sum` gives it.
            digest = hashlib.sha256("".join(recorded.files.values()).encode()).hexdigest()
            with self._recording(prefix, _SOURCE, digest):
                found = gate.outcomes(job, job.functions(), self.progress)
                self._add(_settled(found, prefix), _SOURCE, digest)
                check_listed(prefix, recorded.listed, found)
                if self.elf and prefix in built:
                    self._of_assembly(job, self.elf, built[prefix], found)
                    self._of_compiled_c(job, self.elf, built[prefix], recorded.ram_at_most)

    def _built(self, path: Path, kernels: Mapping[str, Recorded]) -> dict[str, str]:
        """The file's hash, for each kernel that it has. A wrong file is refused at once."""
        from curvesmith.verify.objects import elf, kernels_in

        loaded = elf.load(path)
        specs = {prefix: recorded.kernel for prefix, recorded in kernels.items()}
        return dict.fromkeys(kernels_in(loaded, specs), loaded.sha256)

    def _of_assembly(self, job: Job, elf: Path, digest: str, found: Mapping[str, Outcome]) -> None:
        from curvesmith.verify import objects

        program = job.program()
        if not program.assembly:
            return
        assembly = list(program.assembly.exported)
        lifted = objects.lift(job.kernel, job.prefix, elf, assembly)
        for name in assembly:
            if name not in lifted.present:
                evidence = f"{elf.name} does not have it"
                self.records.append(
                    Record(name, Property.RESULT, _OBJECT, "absent", "", evidence, digest)
                )
        runs = {name: run_by_proof(program, name, found).intersection(assembly) for name in found}
        due = [name for name, parts in runs.items() if parts and parts <= {*lifted.present}]
        covered = {part for name in due for part in runs[name]}
        again = gate.outcomes(replace(job, image=lifted), due, self.progress)
        hints = tuple(lifted.changed_tables(program.assembly.listing))
        for error in again.values():
            if isinstance(error, ProofError):
                error.diagnostics = tuple(
                    replace(d, notes=(*d.notes, *hints)) for d in error.diagnostics
                )
        settled = _settled({**found, **again}, job.prefix)
        for name in due:
            remark = "" if name in assembly else "; only the assembly that it calls is the object's"
            self._add({name: settled[name]}, _OBJECT, digest, remark)
        if left := [name for name in lifted.present if name not in covered]:
            message = f"{elf.name} has {', '.join(left)}, but not all that its callers need"
            error = ProofUnfinishedError(Diagnostic(message))
            self._fail(left[0], _OBJECT, digest, error)

    def _of_compiled_c(self, job: Job, elf: Path, digest: str, ram: int) -> None:
        from curvesmith.verify import images

        with self._recording(job.prefix, "image", digest):
            for c in images.check(job.kernel, job.prefix, elf, ram):
                claim = CLAIMS.get(c.property, "it gives the reference interpreter's answers")
                self.records.append(
                    Record(
                        c.function,
                        c.property,
                        "image",
                        c.status,
                        claim,
                        c.evidence,
                        digest,
                        0,
                        c.seconds,
                    )
                )

    @contextmanager
    def _recording(self, name: str, subject: str, digest: str) -> Iterator[None]:
        try:
            yield
        except ProofError as error:
            self._fail(name, subject, digest, error)

    def _add(
        self, found: Mapping[str, Outcome], subject: str, digest: str, remark: str = ""
    ) -> None:
        for name, outcome in found.items():
            if isinstance(outcome, FunctionReport):
                records = _records(outcome, subject, digest)
                self.records += (replace(r, evidence=r.evidence + remark) for r in records)
            else:
                self._fail(name, subject, digest, outcome)

    def _fail(self, name: str, subject: str, digest: str, error: ProofError) -> None:
        self.failures.append(error)
        status = "unfinished" if isinstance(error, ProofUnfinishedError) else "failed"
        self.records.append(Record(name, error.about, subject, status, "", str(error), digest))


def run_by_proof(program: Program, name: str, found: Mapping[str, Outcome]) -> set[str]:
    """The functions whose code the proof of this one runs, and so must run again in an object.

    A helper without a contract is among them. Arithmetic also runs any callee whose contract it may
    not count on, and may then give it operands of which that contract says nothing.
    """
    outcome, stem = found[name], name.removeprefix(program.symbol(""))
    is_kernel = is_arithmetic(stem) and not is_routine(stem)
    apart = outcome.relies_on if is_kernel and isinstance(outcome, FunctionReport) else found
    return program.runs_itself(name, apart)


def check_listed(
    prefix: str, listed: Mapping[str, set[Property]], found: Mapping[str, Outcome]
) -> None:
    """No edit may lose a proof and pass."""
    if gone := sorted(listed.keys() - found.keys()):
        message = f"{manifest.name(prefix)} lists {', '.join(gone)}, which the code now lacks"
        raise ProofUnfinishedError(Diagnostic(message))
    if any(isinstance(outcome, ProofError) for outcome in found.values()):
        return  # that is the cause of what its callers have lost
    for name, outcome in _settled(found, prefix).items():
        assert isinstance(outcome, FunctionReport)
        proved = {f.about for f in outcome.properties if f.status is Status.PROVED}
        if lost := listed.get(name, set()) - proved:
            what = name if Property.RESULT in lost else f"the {min(lost)} of {name}"
            message = f"{manifest.name(prefix)} lists {what} as proved, which it now is not"
            raise ProofUnfinishedError(Diagnostic(message))


def _settled(found: Mapping[str, Outcome], prefix: str) -> dict[str, Outcome]:
    reports = [outcome for outcome in found.values() if isinstance(outcome, FunctionReport)]
    failed = found.keys() - {report.name for report in reports}
    return {**found, **{report.name: report for report in settle(reports, prefix, failed)}}


def _records(report: FunctionReport, subject: str, digest: str) -> Iterator[Record]:
    for finding in report.properties:
        effort = report.efforts.get(finding.about, Effort())
        yield Record(
            report.name,
            finding.about,
            subject,
            finding.status,
            CLAIMS.get(finding.about, report.claim),
            finding.evidence,
            digest,
            effort.obligations,
            effort.seconds,
        )
