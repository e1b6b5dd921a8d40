"""The reference interpreter: what the emitted code must compute.

It is written from the definitions, with no regard for speed or timing, and shares no algorithm
with the generator.
"""

from curvesmith.verify.reference.binary import Field
from curvesmith.verify.reference.extension import OptimalField
from curvesmith.verify.reference.group import AnyField, Group, Point, field_of

__all__ = ["AnyField", "Field", "Group", "OptimalField", "Point", "field_of"]
