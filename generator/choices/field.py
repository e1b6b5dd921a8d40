"""The candidates for `mul`, `sqr` and `reduce` on a binary field."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from curvesmith.errors import Diagnostic, InputError
from curvesmith.generator.algorithms import carryless
from curvesmith.generator.algorithms.multiply import deepest_split
from curvesmith.generator.algorithms.reduce import folds_cheaply
from curvesmith.generator.algorithms.vector.kernels import is_carryless
from curvesmith.generator.choices import aligned, fused, rolled
from curvesmith.generator.choices.arithmetic import Arithmetic
from curvesmith.generator.machine import Machine
from curvesmith.generator.options import (
    may_index,
    may_index_constants,
    may_multiply,
    needs_variable_time,
    place_of,
)
from curvesmith.model import Algorithm, Kernel, binary

_AUTO_WINDOWS = (4, 3, 5, 2)
_FASTEST_IN_ASSEMBLY = Algorithm("comb", (("window", 4),))
_WINDOWS_IN_LOOPS = (4, 3, 2)
_DEEPEST = 6
# `auto` does not halve operands to below this many bits, or to below one word.
_SHORTEST_PIECE = 64
_CLMUL, _FIXED = Algorithm("clmul"), Algorithm("fixed")


def tiers(kernel: Kernel, machine: Machine) -> list[list[Arithmetic]]:
    return fused.widened(kernel, machine, _tiers(kernel, machine))


def _tiers(kernel: Kernel, machine: Machine) -> list[list[Arithmetic]]:
    rolled.check(kernel)
    aligned.check(kernel, machine)
    if rolled.is_asked(kernel.choices.mul):
        return [_in_loops(kernel, replace(machine, vector_product=None))]
    if machine.vector_product:
        return _vector_tiers(kernel, machine)
    muls = multipliers(kernel, machine)
    rest = [(sqr, how) for sqr in squarers(kernel, machine) for how in reducers(kernel)]
    found = [[Arithmetic(mul, *both) for mul in tier for both in rest] for tier in muls]
    if not machine.is_compiled:  # C for a small core is all loops as it is
        found.insert(1, _in_loops(kernel, machine))
    return [tier for tier in found if tier]


def _in_loops(kernel: Kernel, machine: Machine) -> list[Arithmetic]:
    asked = kernel.choices.mul
    if asked:
        muls = list(_multipliers(kernel, asked, is_base=False))
    else:
        muls = _combs(kernel, _WINDOWS_IN_LOOPS) if may_index(kernel) else []
        if _has_budget(kernel) or not muls:
            muls.append(Algorithm("comb_lr"))
        if _has_budget(kernel):
            muls += _shift_adds(kernel, Algorithm("shift_add"), is_base=False)
    hows = [kernel.choices.reduce] if kernel.choices.reduce else [_FIXED, Algorithm("word")]
    found = product(rolled.forms(kernel, machine, muls), squarers(kernel, machine), hows)
    return [Arithmetic(*three) for three in found]


def _vector_tiers(kernel: Kernel, machine: Machine) -> list[list[Arithmetic]]:
    """Kernels on vectors come first. Those on words are C: far slower, but some are smaller."""
    choices = kernel.choices
    on_words = replace(machine, vector_product=None)
    if (reduction := choices.reduce or _FIXED).name != _FIXED.name:
        for key, choice in (("mul", choices.mul), ("sqr", choices.sqr)):
            if is_carryless(choice):
                raise _reduces_itself(kernel, key)
        return tiers(kernel, on_words)
    sqrs = [_CLMUL] if choices.sqr in (None, _CLMUL) else squarers(kernel, on_words)
    if is_carryless(choices.mul):
        muls = [list(_multipliers(kernel, choices.mul, is_base=False))]
    else:
        muls = [_carryless(kernel, choices.mul), *multipliers(kernel, on_words)]
    ranked = [[Arithmetic(mul, sqr, reduction) for mul in tier for sqr in sqrs] for tier in muls]
    if _has_budget(kernel) and not (is_carryless(choices.mul) or is_carryless(choices.sqr)):
        ranked += tiers(kernel, on_words)
    return [tier for tier in ranked if tier]


def multipliers(kernel: Kernel, machine: Machine) -> list[list[Algorithm]]:
    """Every `mul` that `auto` considers, with all of its parameters set, in tiers.

    The fastest is in the first tier. A later one holds those that can only be smaller.
    """
    asked = kernel.choices.mul
    tiers = [list(_multipliers(kernel, asked, is_base=False))]
    if kernel.choices.language == "asm" and kernel.field.degree > _SHORTEST_PIECE:
        fastest = [mul for mul in tiers[0] if _FASTEST_IN_ASSEMBLY in (mul, mul.get("base"))]
        tiers = [fastest, [mul for mul in tiers[0] if mul not in fastest]]
    tiers[0] += aligned.forms(kernel, machine, tiers[0])
    if is_carryless(asked):
        if not carryless.can_multiply(machine):
            raise _no_carryless_multiplier(kernel, "mul", "`comb_lr`")
    elif carryless.can_multiply(machine):
        tiers[0] = [*_carryless(kernel, asked), *tiers[0]]
    if asked is None and _has_budget(kernel):
        tiers.append(_shift_adds(kernel, Algorithm("shift_add"), is_base=False))
    return [tier for tier in tiers if tier]


def squarers(kernel: Kernel, machine: Machine) -> list[Algorithm]:
    asked = kernel.choices.sqr
    tables = [Algorithm("table", (("bits", bits),)) for bits in (8, 4)]
    if asked is None:
        added = [_CLMUL] if carryless.can_square(machine) else []
        return [*added, Algorithm("spread"), *(tables if may_index_constants(kernel) else ())]
    if asked == _CLMUL and not carryless.can_square(machine):
        raise _no_carryless_multiplier(kernel, "sqr", "`sqr = spread`")
    if asked.name != "table":
        return [asked]
    if not may_index_constants(kernel):
        raise _cache_conflict(kernel, "sqr", "`sqr = spread`")
    return [asked] if asked.get("bits") else tables


def reducers(kernel: Kernel) -> list[Algorithm]:
    """`word` is smaller than `fixed`, and can be faster where that needs a multiplier."""
    if kernel.choices.reduce:
        return [kernel.choices.reduce]
    if folds_cheaply(binary(kernel.field), _word(kernel)) and not _has_budget(kernel):
        return [_FIXED]
    return [_FIXED, Algorithm("word")]


def _multipliers(kernel: Kernel, asked: Algorithm | None, *, is_base: bool) -> Iterator[Algorithm]:
    if asked is None:
        if may_index(kernel):
            yield from _combs(kernel, _AUTO_WINDOWS)
        yield from (Algorithm("comb_lr"), Algorithm("comb_rl"))
        if may_multiply(kernel):
            yield Algorithm("holes")
        if not is_base and _depths(kernel):
            yield from _karatsubas(kernel, Algorithm("karatsuba"))
    elif asked.name == "karatsuba":
        yield from _karatsubas(kernel, asked)
    elif asked.name == "shift_add":
        yield from _shift_adds(kernel, asked, is_base=is_base)
    elif asked.name == "comb":
        _check_comb(kernel, asked)
        windows = _AUTO_WINDOWS[:1] if asked.get("aligned") else (*_AUTO_WINDOWS, 1)
        yield from [asked] if asked.get("window") else _beside(_combs(kernel, windows), asked)
    else:
        if asked.name == "holes" and not may_multiply(kernel):
            cause = "it multiplies secrets, and the multiplier of this target may finish early"
            raise needs_variable_time(kernel, "mul", cause, "`comb_lr`", "`multiplier = constant`")
        yield asked


def _carryless(kernel: Kernel, asked: Algorithm | None) -> list[Algorithm]:
    """The candidates on a carry-less multiplier, where the choice leaves room for one."""
    if asked is None:
        over = Algorithm("karatsuba", (("base", _CLMUL),))
        return [_CLMUL, *(_karatsubas(kernel, over) if _depths(kernel) else ())]
    if asked.name != "karatsuba" or asked.get("base"):
        return []
    depth = [("depth", levels)] if (levels := asked.get("depth")) else []
    return list(_karatsubas(kernel, Algorithm("karatsuba", (*depth, ("base", _CLMUL)))))


def _shift_adds(kernel: Kernel, asked: Algorithm, *, is_base: bool) -> list[Algorithm]:
    fused = asked.get("fused")
    if is_base and fused:
        message = "`shift_add(fused = 1)` cannot be the base of `karatsuba`"
        cause = "it reduces as it goes, and the pieces of a product must stay unreduced"
        way_out = "set `fused = 0`, or choose `mul = shift_add(fused = 1)` alone"
        raise InputError(Diagnostic(message, place_of(kernel, "mul"), cause, way_out))
    if fused is not None:
        return [asked]
    forms = [Algorithm("shift_add", (("fused", n),)) for n in ((0,) if is_base else (0, 1))]
    return _beside(forms, asked)


def _beside(forms: list[Algorithm], asked: Algorithm) -> list[Algorithm]:
    """With the later parameters that were asked for."""
    return [Algorithm(form.name, (*form.parameters, *asked.parameters)) for form in forms]


def _combs(kernel: Kernel, windows: tuple[int, ...]) -> list[Algorithm]:
    return [Algorithm("comb", (("window", w),)) for w in windows if w <= kernel.field.degree]


def _check_comb(kernel: Kernel, asked: Algorithm) -> None:
    if not may_index(kernel):
        raise _cache_conflict(kernel, "mul", "`comb_lr`" + " or `holes`" * may_multiply(kernel))
    window, degree = asked.get("window"), kernel.field.degree
    if isinstance(window, int) and window > degree:
        cause = f"an element has only {degree} bits"
        raise _beyond_the_field(kernel, cause, f"the largest that applies is `window = {degree}`")


def _karatsubas(kernel: Kernel, asked: Algorithm) -> Iterator[Algorithm]:
    depth, base = asked.get("depth"), asked.get("base")
    assert not isinstance(depth, Algorithm) and not isinstance(base, int)
    word = _word(kernel)
    words = -(-kernel.field.degree // word)
    deepest = deepest_split(words)
    if not deepest:
        cause = f"an element is a single word of {word} bits, which cannot be halved"
        raise _beyond_the_field(kernel, cause, "no depth applies: choose another `mul`")
    if depth and depth > deepest:
        cause = f"an element has {words} words of {word} bits, and a piece at least one"
        raise _beyond_the_field(kernel, cause, f"the largest that applies is `depth = {deepest}`")
    for chosen in _multipliers(kernel, base, is_base=True):
        for levels in [depth] if depth else _depths(kernel) or [1]:
            yield Algorithm("karatsuba", (("depth", levels), ("base", chosen)))


def _depths(kernel: Kernel) -> list[int]:
    shortest = max(_SHORTEST_PIECE, _word(kernel))
    return [d for d in range(1, _DEEPEST + 1) if kernel.field.degree >> d - 1 > shortest]


def _word(kernel: Kernel) -> int:
    assert kernel.choices.word is not None, "the kernel is not settled"
    return kernel.choices.word


def _has_budget(kernel: Kernel) -> bool:
    """What is only ever smaller is tried for a budget that the user set.

    A default budget grows to the least that works, which would give up all speed for a few bytes.
    """
    return bool(kernel.choices.max_flash or kernel.choices.max_ram)


def _no_carryless_multiplier(kernel: Kernel, key: str, instead: str) -> InputError:
    other, cause = f"target = {kernel.target.name}", "this target has no carry-less multiplier"
    way_out = f"choose {instead}, or leave `{key}` to `auto`"
    has_zbc = "zbc" in kernel.target.extensions
    if "zbc" in kernel.target.standard_extensions and not has_zbc:
        way_out = f"set `extensions = zbc` if your core has it, {way_out}"
    elif (kernel.target.opcodes or has_zbc) and kernel.choices.language == "c":
        other, cause = "language = c", "C cannot use the opcodes that a target adds"
        way_out = f"set `language = asm`, {way_out}"
    elif kernel.target.isa in ("x86_64", "aarch64"):
        other, cause = "language = c", "portable C has no carry-less multiplication"
        way_out = f"set `language = asm`, {way_out}"
    elif kernel.target.opcodes:
        cause += " that selection can use"
    message = f"`{key} = {kernel.choices.spelled()[key]}` conflicts with `{other}`"
    return InputError(Diagnostic(message, place_of(kernel, key), cause, way_out))


def _reduces_itself(kernel: Kernel, key: str) -> InputError:
    spelled = kernel.choices.spelled()
    message = f"`{key} = {spelled[key]}` conflicts with `reduce = {spelled['reduce']}`"
    cause = f"on target {kernel.target.name} it reduces in vector registers, as `fixed` does"
    way_out = f"set `reduce = fixed`, or leave `{key}` to `auto`"
    return InputError(Diagnostic(message, place_of(kernel, key), cause, way_out))


def _beyond_the_field(kernel: Kernel, cause: str, way_out: str) -> InputError:
    spelled, degree = kernel.choices.spelled()["mul"], kernel.field.degree
    message = f"`mul = {spelled}` does not apply to a field of degree {degree}"
    return InputError(Diagnostic(message, place_of(kernel, "mul"), cause, way_out))


def _cache_conflict(kernel: Kernel, key: str, instead: str) -> InputError:
    cache = "a cache" if kernel.target.has_cache else "a cache for its flash"
    cause = f"it reads a table at secret addresses, and target {kernel.target.name} has {cache}"
    return needs_variable_time(kernel, key, cause, instead, "`cache = none`")
