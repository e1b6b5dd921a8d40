"""The choices that a kernel leaves open, and the conflicts among those that it makes."""

from dataclasses import replace

from curvesmith.errors import Diagnostic, InputError, Place
from curvesmith.model import Kernel

_DEFAULT_WORD = 32


def place_of(kernel: Kernel, *keys: str) -> Place | None:
    return next((kernel.places[key] for key in (*keys, "kernel") if key in kernel.places), None)


def settle(kernel: Kernel) -> Kernel:
    """Resolves every key that no cost decides, and refuses choices that conflict."""
    choices, target = kernel.choices, kernel.target
    _check_against_target(kernel)
    settled = replace(
        choices,
        word=choices.word or target.word or _DEFAULT_WORD,
        language=choices.language or ("asm" if target.isa else "c"),
        timing=choices.timing or "constant",
        api=kernel.api,
        watchdog=choices.watchdog or "off",
        sha256=choices.sha256 or ("builtin" if "ecdsa" in kernel.api else None),
    )
    return replace(kernel, choices=settled)


def warnings(kernel: Kernel) -> tuple[Diagnostic, ...]:
    if kernel.choices.sha256 != "external" or "ecdsa" in kernel.api:
        return ()
    message = f"`sha256 = external` has no effect with `api = {', '.join(kernel.api)}`"
    way_out = "leave `sha256` out, or add `ecdsa` to `api`"
    return (Diagnostic(message, place_of(kernel, "sha256"), "only ecdsa_sign hashes", way_out),)


def may_index(kernel: Kernel) -> bool:
    """Whether an address may depend on a secret."""
    return kernel.choices.timing == "variable" or not kernel.target.has_cache


def may_index_constants(kernel: Kernel) -> bool:
    """Whether the address of a constant may: flash can have a cache where RAM has none."""
    is_cached = kernel.target.has_cache or kernel.target.has_flash_cache
    return kernel.choices.timing == "variable" or not is_cached


def may_multiply(kernel: Kernel) -> bool:
    """Whether an integer multiply may see a secret."""
    return kernel.choices.timing == "variable" or kernel.target.constant_time_multiplier


def _check_against_target(kernel: Kernel) -> None:
    choices, target = kernel.choices, kernel.target
    if choices.language == "asm" and not target.isa:
        message = f"`language = asm` conflicts with `target = {target.name}`, which has no assembly"
        way_out = "set `language = c`, or choose a target such as `atmega128`"
        raise InputError(Diagnostic(message, place_of(kernel, "language"), help=way_out))
    if target.word and choices.word not in (None, target.word):
        message = f"`word = {choices.word}` conflicts with `target = {target.name}`"
        way_out = f"leave `word` out: this target's words have {target.word} bits"
        raise InputError(Diagnostic(message, place_of(kernel, "word"), help=way_out))
    if kernel.has_points and not kernel.curve:
        message = f"`api = {', '.join(kernel.api)}` needs a curve"
        way_out = "name a `curve`, or set `api = field`"
        raise InputError(Diagnostic(message, place_of(kernel, "api"), help=way_out))


def needs_variable_time(
    kernel: Kernel, key: str, cause: str, instead: str, fact: str = ""
) -> InputError:
    """`fact` is what a target block could say to make the choice constant-time."""
    way_out = f"choose {instead}, or set `timing = variable`"
    if fact:
        way_out += f"; or say {fact} in a target block, if that is true of your CPU"
    message = f"`{key} = {kernel.choices.spelled()[key]}` conflicts with `timing = constant`"
    return InputError(Diagnostic(message, place_of(kernel, key), cause, way_out))
