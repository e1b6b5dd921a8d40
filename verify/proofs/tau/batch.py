"""`points_to_affine`, which makes the sums of the table affine with one inversion."""

from dataclasses import dataclass
from functools import partial

from curvesmith.verify.interface import Interface, Kind, Parameter
from curvesmith.verify.program import Program
from curvesmith.verify.proofs.group import Coordinates
from curvesmith.verify.proofs.multiples.engine import Engine
from curvesmith.verify.proofs.scene import Formula, Scene
from curvesmith.verify.readers.c.machine import Summary
from curvesmith.verify.readers.c.types import PointerType, StructType
from curvesmith.verify.readers.c.unit import Signature
from curvesmith.verify.symbolic.memory import Address

_LONG = 7


@dataclass(frozen=True)
class Batch:
    program: Program
    whole: Coordinates
    pair: Coordinates
    count: int

    @property
    def signature(self) -> Signature:
        """Each array is passed as a pointer to its first member."""
        program = self.program
        shapes = self.pair, *self._scratch.values()
        point, *others = (program.unit.types.get(program.symbol(s.struct)) for s in shapes)
        targets = (t for t in (point, program.element, *others) if isinstance(t, StructType))
        return Signature(None, tuple(map(PointerType, targets)))

    @property
    def _scratch(self) -> dict[str, Coordinates]:
        """A long batch has two more points, which it fills with any elements."""
        return {"work": self.whole, "spare": self.pair} if self.count >= _LONG else {}

    @property
    def formula(self) -> Formula:
        bits = 8 * self.program.element.size * self.count
        p = Parameter("p", Kind.POINT, 2 * bits, is_output=True)
        scratch = (
            shape.parameter(self.program, name, reads=False, writes=True)
            for name, shape in self._scratch.items()
        )
        interface = Interface("points_to_affine", (p, Parameter("z", Kind.POINT, bits), *scratch))
        statement = (
            f"p[i] becomes the affine form of p[i] with z[i], for i below {self.count} and points "
            "of odd order"
        )
        cases = {f"all are finite, and i is {i}": partial(self._case, i) for i in range(self.count)}
        return Formula(interface, statement, cases)

    def stand_in(self, engine: Engine) -> Summary:
        size = self.program.element.size

        def convert(p: Address, z: Address, *scratch: Address) -> None:
            for place, shape in zip(scratch, self._scratch.values(), strict=True):
                engine.store(place, *(engine.points.element() for _ in shape.axes))
            for i in range(self.count):
                x = p + 2 * i * size
                point = engine.take(self.whole, x, x + size, z + i * size)
                engine.give(self.pair, engine.finite(point, "an entry of the table is finite"), x)

        return engine.stand_in(self.formula.interface, convert)

    def _case(self, at: int, scene: Scene) -> None:
        """The others have any x and y, and any z but 0."""
        point = scene.point("P")
        scene.assume_nonzero(point.x)
        held = [
            self.whole.encode(scene, f"p{i}", point)
            if i == at
            else {
                **{axis: scene.element(f"p{i}.{axis}") for axis in "xy"},
                "z": scene.unit(f"z{i}"),
            }
            for i in range(self.count)
        ]
        p, z = (
            {f"{axis}{i}": members[axis] for i, members in enumerate(held) for axis in axes}
            for axes in ("xy", "z")
        )
        out = scene.call(p=p, z=z)
        members = {f"p{at}.{j}": out[f"p.{2 * at + j}"] for j in (0, 1)}
        self.pair.expect(scene, members, f"p{at}", point)
