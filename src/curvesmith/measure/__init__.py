"""Builds generated sources with the real compiler, runs them, and says what they cost."""

from curvesmith.measure.benchmark import Measurement, Spread, bench
from curvesmith.measure.cases import KnownAnswer
from curvesmith.measure.profiling import Profile, profile, profiles
from curvesmith.measure.session import Result, Session, open_session

__all__ = [
    "KnownAnswer",
    "Measurement",
    "Profile",
    "Result",
    "Session",
    "Spread",
    "bench",
    "open_session",
    "profile",
    "profiles",
]
