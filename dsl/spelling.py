"""A kernel as the text of a spec that stands alone."""

from collections.abc import Mapping
from dataclasses import replace

from curvesmith.dsl.cpus import spell_target
from curvesmith.dsl.curves import spell_curve
from curvesmith.dsl.extensions import built_in_targets, declared_opcodes
from curvesmith.dsl.fields import spell_field
from curvesmith.dsl.library import find_shipped
from curvesmith.dsl.opcodes import spell_opcode
from curvesmith.dsl.selection import load_kernel
from curvesmith.model import Kernel, Target


def spell_spec(kernel: Kernel) -> str:
    subject = {"curve": kernel.curve.name} if kernel.curve else {"field": kernel.field.name}
    target, blocks = kernel.target, _subject_blocks(kernel)
    if target != built_in_targets()[target.base]:
        # The command line refines a built-in target under its own name, which no block may take.
        target = replace(target, name=target.name + "_refined" * (target.name == target.base))
        blocks.append(_target_block(target))
    keys = subject | {"target": target.name} | kernel.choices.spelled()
    return "\n".join([*blocks, _block(f"kernel {kernel.name}", keys)])


def _subject_blocks(kernel: Kernel) -> list[str]:
    field, curve = kernel.field, kernel.curve
    if found := find_shipped((curve or field).name):
        shipped = load_kernel(found.name)
        if (shipped.field, shipped.curve) == (field, curve):
            return [f"use {found.name}\n"]
    blocks = [_block(f"field {field.name}", spell_field(field))]
    if curve:
        blocks.append(_block(f"curve {curve.name} over {field.name}", spell_curve(curve)))
    return blocks


def _target_block(target: Target) -> str:
    usual = spell_target(built_in_targets()[target.base])
    keys = {key: value for key, value in spell_target(target).items() if usual.get(key) != value}
    opcodes = [_block(f"opcode {op.name}", spell_opcode(op)) for op in declared_opcodes(target)]
    if opcodes:  # their extensions are on unless the block says otherwise
        keys["extensions"] = spell_target(target)["extensions"]
    return _block(f"target {target.name} : {target.base}", keys, "".join(opcodes))


def _block(heading: str, keys: Mapping[str, str], inner: str = "") -> str:
    width = max(map(len, keys), default=0)
    lines = [*(f"{key:{width}} = {value}" for key, value in keys.items()), *inner.splitlines()]
    return "".join((f"{heading} {{\n", *(f"  {line}\n" for line in lines), "}\n"))
