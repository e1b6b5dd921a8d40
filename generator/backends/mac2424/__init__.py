"""C over the primitives of the MAC2424 coprocessor."""

from curvesmith.generator.backends.mac2424.backend import Mac2424Backend
from curvesmith.generator.backends.mac2424.limits import check

__all__ = ["Mac2424Backend", "check"]
