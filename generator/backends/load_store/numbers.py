"""Numbers in virtual registers, each word with its greatest value."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Word(NamedTuple):
    register: int
    limit: int  # its greatest value


Words = Sequence[Word]  # a number, the lowest first


def limit_of(number: Words) -> int:
    return sum(word.limit << 32 * i for i, word in enumerate(number))


def bounded(number: Words, limit: int) -> list[Word]:
    """A number that is known not to exceed the limit, without the words that must be zero."""
    limit = min(limit, limit_of(number))
    return [
        Word(word.register, min(word.limit, limit >> 32 * i))
        for i, word in enumerate(number)
        if limit >> 32 * i
    ]


class Integers(Protocol):
    """The word IR's operations on numbers. Each result is cut off after `length` words."""

    def add(self, a: Words, b: Words, length: int) -> list[Word]: ...

    def subtract(self, a: Words, b: Words, length: int) -> list[Word]: ...

    def subtract_modulo(self, a: Words, b: Words, d: Words, length: int) -> list[Word]: ...

    def multiply_add(self, c: Words, a: Words, b: Words, length: int) -> list[Word]: ...

    def forget(self) -> None:
        """At either end of a loop: what was computed before may not be used again."""
