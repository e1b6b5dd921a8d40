"""Running C on secrets. The loop that draws nonces is run for one turn, which stands for any."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from pycparser import c_ast

from curvesmith.verify.program import Program
from curvesmith.verify.readers.c.expressions import Variable
from curvesmith.verify.readers.c.machine import CMachine, Summary, _Jump
from curvesmith.verify.readers.c.types import Integer, Pointer, Value
from curvesmith.verify.readers.c.unit import Function, walk
from curvesmith.verify.safety.helpers import Arguments, Helpers, is_secret_cell
from curvesmith.verify.safety.stand_ins import StandIns, in_range
from curvesmith.verify.symbolic import terms
from curvesmith.verify.symbolic.memory import Region
from curvesmith.verify.symbolic.run import Run
from curvesmith.verify.symbolic.terms import Term
from curvesmith.verify.trouble import UnreadableError

_PATIENCE = 16


class RejectedError(Exception):
    """The turn has ended, and another candidate will be drawn."""


@dataclass(frozen=True)
class Setting:
    program: Program
    helpers: Helpers
    summaries: Callable[[Run, StandIns], Mapping[str, Summary]]
    draws_in_public: bool  # whether others may learn what became of each candidate nonce
    names: dict[c_ast.Node, set[str]] = field(default_factory=dict)  # that each loop mentions


class SecretMachine(CMachine):
    def __init__(self, setting: Setting, run: Run) -> None:
        program, self._setting = setting.program, setting
        self.stand_ins = StandIns(program, run)
        plain = program.machine(run, setting.summaries(run, self.stand_ins), _PATIENCE)
        super().__init__(program.unit, run, plain._summaries, program.assembly)
        self._draw = program.symbol("nonces_next") if setting.draws_in_public else None
        self.candidates: list[Term] = []  # whether each nonce that was drawn is in range

    def _invoke(self, function: Function, arguments: Sequence[Value]) -> Integer | None:
        if self._is_known_helper(function, arguments):
            result = None
        else:
            result = super()._invoke(function, arguments)
        curve = self._setting.program.kernel.curve
        if function.name == self._draw and curve and isinstance(nonce := arguments[0], Pointer):
            stored = self.follow(nonce).address.load(curve.scalar_bytes)
            self.candidates.append(in_range(curve, terms.concat(terms.pieces(stored, 8)[::-1])))
        return result

    def _is_known_helper(self, function: Function, arguments: Sequence[Value]) -> bool:
        kinds, depth = function.signature.parameters, self._depth
        if function.signature.result or function.name in self._summaries or not depth:
            return False
        if self.run.values is not None or len(arguments) != len(kinds):
            return False

        def invoke(run: Run, values: Arguments) -> None:
            machine = SecretMachine(self._setting, run)
            machine._depth = depth
            machine._regions += (v.start.region for v in values if isinstance(v, Pointer))
            CMachine._invoke(machine, function, values)

        values = [self.convert(value, kind) for value, kind in zip(arguments, kinds, strict=True)]
        helpers = self._setting.helpers
        return helpers.stand_in(self.run, self.stand_ins, function.name, values, invoke)

    def _loop(self, node: c_ast.Node) -> _Jump | None:
        if self.run.values is not None or not self._draws(node):
            return super()._loop(node)
        self._statement(getattr(node, "init", None))
        checks = [*map(self._forget_value, self._assigned(node))]
        checks += map(self._forget_cells, dict.fromkeys(self._regions))
        is_tested_last, self.candidates = isinstance(node, c_ast.DoWhile), []
        if not (is_tested_last or node.cond is None or self._holds(node.cond)):
            return None
        jump = self._execute(node.stmt)
        if jump in (_Jump.BREAK, _Jump.RETURN):
            return jump if jump is _Jump.RETURN else None
        self._statement(getattr(node, "next", None))
        if is_tested_last and not self._holds(node.cond):
            return None
        if len(self.candidates) != 1:
            raise UnreadableError("a turn of this loop does not draw exactly one nonce")
        if not all(still_holds() for still_holds in checks):
            raise UnreadableError("this loop puts a secret where there was none at its start")
        raise RejectedError

    def _draws(self, node: c_ast.Node) -> bool:
        names = self._setting.names
        if node not in names:
            names[node] = {n.name for n in walk(node) if isinstance(n, c_ast.ID)}
        called = (self._local(name) or self.unit.functions.get(name) for name in names[node])
        return any(isinstance(callee, Function) and callee.name == self._draw for callee in called)

    def _assigned(self, node: c_ast.Node) -> list[Variable]:
        """No call can change a scalar variable."""
        targets = (
            part.lvalue if isinstance(part, c_ast.Assignment) else part.expr
            for part in walk(node)
            if isinstance(part, c_ast.Assignment)
            or (isinstance(part, c_ast.UnaryOp) and part.op.endswith(("++", "--")))
        )
        names = sorted({target.name for target in targets if isinstance(target, c_ast.ID)})
        return [found for found in map(self._local, names) if isinstance(found, Variable)]

    def _forget_value(self, variable: Variable) -> Callable[[], bool]:
        """Gives a test of whether the next turn starts from no more than this one did."""
        if isinstance(variable.value, Pointer):
            raise UnreadableError("a pointer moves in the loop that draws nonces")
        if variable.value is None:
            return lambda: True
        kind, was_secret = variable.value.type, _is_secret(variable)
        variable.value = Integer(self.stand_ins.unknown(variable.name, kind.bits, was_secret), kind)
        return lambda: was_secret or not _is_secret(variable)

    def _forget_cells(self, region: Region) -> Callable[[], bool]:
        if region.writable and any(cell is not None for cell in region.cells):
            width = 8 * len(region.cells)
            unknowns = [self.stand_ins.unknown("memory", width, secret) for secret in (False, True)]
            region.cells = [
                None if cell is None else (unknowns[is_secret_cell(cell)], offset)
                for offset, cell in enumerate(region.cells)
            ]
        before = list(region.cells)
        if not region.writable:
            return lambda: region.cells == before
        return lambda: all(
            old is None or (new is not None and is_secret_cell(old) >= is_secret_cell(new))
            for old, new in zip(before, region.cells, strict=True)
        )


def _is_secret(variable: Variable) -> bool:
    return isinstance(variable.value, Integer) and bool(variable.value.term.depends & terms.DATA)
