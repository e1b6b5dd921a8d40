"""The sections of the page: what each measures, and the tables and verdicts that it shows."""

from benchmarks.sections import (
    bartolini,
    choices,
    chung,
    generation,
    kernels,
    opcodes,
    records,
    schmalisch,
    shi_yan_avr,
    shi_yan_host,
    x86,
)

SECTIONS = (
    records.SECTION,
    *kernels.SECTIONS,
    choices.SECTION,
    opcodes.SECTION,
    shi_yan_avr.SECTION,
    schmalisch.SECTION,
    bartolini.SECTION,
    chung.SECTION,
    shi_yan_host.SECTION,
    x86.SECTION,
    generation.SECTION,
)
