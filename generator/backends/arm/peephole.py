"""Joins neighbouring loads, or stores, into one instruction."""

from curvesmith.generator.backends.load_store.steps import WORD_BYTES, Step
from curvesmith.isa.arm import PAIR_REACH, SP


def join_transfers(steps: list[Step], isa: str, *, is_hoisted: bool) -> list[Step]:
    """On XScale single loads are faster than `ldm`, and `ldrd` needs 8-byte alignment."""
    if isa == "arm":
        return steps
    joined: list[Step] = []
    position = 0
    while position < len(steps):
        run = _run(steps, position)
        step, length = steps[position], 1
        if isa == "thumb2" and not (step.results and (not joined or joined[-1].mnemonic != "ldr")):
            pass  # single stores are faster, and so are single loads that overlap the one before
        elif is_hoisted and any(s.mnemonic == "ldr" for s in steps[position + len(run) :][:1]):
            pass  # the load that follows overlaps a single one
        elif many := _as_multiple(run, isa, steps, position + len(run)):
            step, length = many, len(run)
        elif isa == "thumb2" and len(run) == 2 and (pair := _as_pair(run)):
            step, length = pair, 2
        joined.append(step)
        position += length
    return joined


def _data(step: Step) -> int:
    return (*step.results, *step.sources)[0]


def _run(steps: list[Step], start: int) -> list[Step]:
    """The transfers from here that share a base, and leave it alone."""
    first = steps[start]
    run: list[Step] = []
    for position in range(start, len(steps)):
        step = steps[position]
        is_like = step.mnemonic == first.mnemonic and step.sources[-1:] == first.sources[-1:]
        if step.mnemonic not in ("ldr", "str") or not (is_like and step.immediates):
            break
        if step.results == step.sources or (step.results and _data(step) in map(_data, run)):
            break
        run.append(step)
    return run


def _joined(mnemonic: str, run: list[Step], immediates: tuple[int, ...]) -> Step:
    data, base = tuple(map(_data, run)), run[0].sources[-1]
    remarks = list(dict.fromkeys(step.remark for step in run if step.remark))
    remark = ", ".join(remarks) if len(remarks) <= 2 else f"{remarks[0]} to {remarks[-1]}"
    if run[0].results:
        return Step(mnemonic, data, (base,), immediates, remark=remark)
    return Step(mnemonic, (), (*data, base), immediates, remark=remark)


def _by_offset(run: list[Step]) -> list[Step] | None:
    """In the order of their addresses, if those follow each other."""
    ordered = sorted(run, key=lambda step: step.immediates)
    starts = {step.immediates[0] - i * WORD_BYTES for i, step in enumerate(ordered)}
    return ordered if len(run) > 1 and len(starts) == 1 else None


def _as_pair(run: list[Step]) -> Step | None:
    ordered = _by_offset(run)
    if not ordered or _data(run[0]) == _data(run[1]) or abs(ordered[0].immediates[0]) > PAIR_REACH:
        return None
    return _joined("ldrd", ordered, ordered[0].immediates)


def _as_multiple(run: list[Step], isa: str, steps: list[Step], end: int) -> Step | None:
    ordered = _by_offset(run)
    if not ordered or ordered[0].immediates != (0,):
        return None
    data, base = list(map(_data, ordered)), run[0].sources[-1]
    if data != sorted(set(data)) or base in data or base == SP:
        return None
    mnemonic = "ldm" if run[0].results else "stm"
    if isa == "thumb2":
        return _joined(mnemonic, ordered, ())
    # Thumb-1 always moves the base on.
    return _joined(mnemonic + "!", ordered, ()) if _is_dead(base, steps, end) else None


def _is_dead(register: int, steps: list[Step], start: int) -> bool:
    for position in range(start, len(steps)):
        step = steps[position]
        if register in step.sources or not (step.mnemonic or step.remark) or step.turns:
            return False
        if register in step.results:
            return True
    return True
