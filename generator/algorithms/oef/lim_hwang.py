"""Lim and Hwang's inversion with multiplications (IM): Euclid's algorithm without divisions.

It keeps b a = f and c a = g modulo x^m - w. Each step scales f, and subtracts the multiple of g
that cancels its top two coefficients, or one if the degrees are equal. The same is done to b with
c. When g is a constant, 1 / a = c / g.
"""

from curvesmith.generator.algorithms.oef.subfield import Style, Subfield
from curvesmith.generator.ir.folding import ones
from curvesmith.generator.ir.numbers import ZERO
from curvesmith.generator.ir.routines import (
    Assign,
    Comment,
    For,
    If,
    Local,
    Names,
    Parameter,
    Return,
    Routine,
    Statement,
    While,
    invoke,
)
from curvesmith.generator.ir.words import Function
from curvesmith.generator.machine import Machine
from curvesmith.model import ExtensionField

_MIXES = {1: "r = s[0] r", 2: "r = s[0] r - s[1] g[0]", 3: "r = s[0] r - s[1] g[1] - s[2] g[0]"}


def mix(style: Style, terms: int) -> Function:
    """One coefficient of a step, with a single reduction."""
    f = Subfield(style, f"base_mix_{terms}", f"{_MIXES[terms]}  mod p, on single coefficients")
    r, s = f.pointer("r", 1, f.p - 1, writable=True), f.pointer("s", terms, f.p - 1)
    total = f.numbers.multiply_add(ZERO, s[0], r[0])
    if terms > 1:
        g = f.pointer("g", terms - 1, f.p - 1)
        multiple = f.numbers.constant((f.p - 1) * f.p)  # of p, and above any product
        for i in range(1, terms):
            taken = f.numbers.multiply_add(ZERO, s[i], g[terms - 1 - i])
            total = f.numbers.add(f.numbers.named(total, "t"), f.numbers.subtract(multiple, taken))
    r[0] = f.reduce(total)
    return f.function


def routines(names: Names, field: ExtensionField, machine: Machine) -> list[Routine]:
    euclid = _Euclid(names, field, machine)
    return [euclid.length(), euclid.combine(), euclid.inverse()]


class _Euclid:
    """A row is a polynomial of up to m + 1 coefficients, of which `nf` or the like are live."""

    def __init__(self, names: Names, field: ExtensionField, machine: Machine) -> None:
        self._names, self._field, self._bits = names, field, machine.word
        self._m, self._each = field.degree, machine.words(field.prime.bit_length())
        self._word = f"uint{machine.word}_t"

    def length(self) -> Routine:
        top = " | ".join(self._cell("f", "n - 1", i) for i in range(self._each))
        top = f"({top})" if self._each > 1 else top
        body: list[Statement] = [
            While(f"n > 1 && {top} == 0", [Assign("n", "1", operator="-=")], 0.1),
            Return("n"),
        ]
        parameters = Parameter(f"const {self._word} *", "f"), Parameter("unsigned ", "n")
        summary = "how many of n coefficients remain without the leading zeros; at least 1"
        return Routine("im_length", summary, parameters, body, returns="unsigned")

    def combine(self) -> Routine:
        """The chances are those of the usual step, whose j is 1."""
        r, turns = self._at("r", "i"), self._m / 2 + 0.5
        by_place = If(
            "i + 1 < j || i >= j + ng",
            [invoke("base_mix_1", r, "s")],
            [
                If(
                    "j == 0 || i < j",
                    [invoke("base_mix_2", r, "s", self._at("g", "j == 0 ? i : 0"))],
                    [invoke("base_mix_3", r, "s", self._at("g", "i - j"))],
                    chance=1 / turns,
                )
            ],
            chance=0,
        )
        rows = (Parameter(f"const {self._word} *", name) for name in "gs")
        counts = (Parameter("unsigned ", name) for name in ("j", "ng", "nr"))
        parameters = (Parameter(f"{self._word} *", "r"), *rows, *counts)
        summary = "r = s[0] r - (s[1] x^(j - 1) + s[2] x^j) g, or s[0] r - s[1] g for j = 0"
        method = "It writes nr coefficients. g has ng, and a zero after them."
        body = [For("i", "nr", [by_place], turns=turns)]
        return Routine("im_combine", summary, parameters, body, method=method)

    def inverse(self) -> Routine:
        m, each, names = self._m, self._each, self._names
        size = (m + 1) * each
        minus_w = self._field.prime - self._field.w
        body: list[Statement] = [
            Comment("f = x^m - w, g = a, b = 0, c = 1"),
            *(Assign(row, f"{row}_words") for row in "fgbc"),
            For("i", size, [Assign(f"{row}[i]", "0") for row in "fgbc"]),
            For("i", m * each, [Assign("g[i]", "a->w[i]")]),
            *(
                Assign(f"f[{i}]", f"0x{minus_w >> i * self._bits & ones(self._bits):x}u")
                for i in range(each)
            ),
            Assign(f"f[{m * each}]", "1"),
            Assign("c[0]", "1"),
            *(Assign(n, str(live)) for n, live in (("nf", m + 1), ("nb", 0), ("nc", 1))),
            Assign("ng", invoke("im_length", "g", m)),
            While("ng > 1", self._step(), m - 1),
            Comment("r = c / g, where g is in GF(p); 0 gives 0"),
            For("i", m * each, [Assign("t.w[i]", "g[i]"), Assign("r->w[i]", "c[i]")]),
            invoke("base_inv", "&t", "&t"),
            invoke("fe_scale", "r", "r", "&t"),
        ]
        lengths = {**{f"{row}_words": size for row in "fgbc"}, "s": 3 * each, "top": 2 * each}
        arrays = (Local(self._word, name, n * self._bits // 8, n) for name, n in lengths.items())
        pointers = (Local(self._word, f"*{row}", 4) for row in "fgbc")
        counts = (Local("unsigned", f"n{row}", 4) for row in "fgbc")
        return Routine(
            "fe_inv",
            "r = 1 / a, and 0 for 0",
            (names.output("r"), names.input("a")),
            body,
            ("t",),
            method="Lim and Hwang's IM, on the live coefficients alone. Variable time.",
            locals=(*arrays, *pointers, *counts),
        )

    def _step(self) -> list[Statement]:
        two_at_once: list[Statement] = [
            Comment("s = (G^2, G f[nf - 2] - F g[ng - 2], G F), for the top coefficients F and G"),
            *self._copy("s", "2", "top", "1"),
            *self._copy("s", "1", "f", "nf - 2"),
            invoke("base_mix_1", "s", "top"),
            invoke("base_mix_2", self._at("s", "1"), "top", self._at("g", "ng - 2")),
            invoke("base_mix_1", self._at("s", "2"), "top"),
        ]
        return [
            Assign("j", "nf - ng", "const unsigned"),
            Assign("left", "j == 0 ? nf - 1 : nf - 2", "const unsigned"),
            *self._copy("top", "0", "g", "ng - 1"),
            *self._copy("top", "1", "f", "nf - 1"),
            *self._copy("s", "0", "top", "0"),
            If("j == 0", self._copy("s", "1", "top", "1"), two_at_once, chance=0),
            If("nb < nc + j", [Assign("nb", "nc + j")]),
            invoke("im_combine", "f", "g", "s", "j", "ng", "left"),
            invoke("im_combine", "b", "c", "s", "j", "nc", "nb"),
            Comment("the top of f has cancelled"),
            *(
                Assign(self._cell("f", i, n), "0")
                for i in ("left", "nf - 1")
                for n in range(self._each)
            ),
            Assign("nf", invoke("im_length", "f", "left")),
            If("nf < ng", [*self._swap("f", "g"), *self._swap("b", "c")]),
        ]

    def _swap(self, x: str, y: str) -> list[Statement]:
        return [
            Assign(f"*const old_{x}", x, self._word),
            Assign(f"old_n{x}", f"n{x}", "const unsigned"),
            *(Assign(f"{n}{x}", f"{n}{y}") for n in ("", "n")),
            *(Assign(f"{n}{y}", f"old_{n}{x}") for n in ("", "n")),
        ]

    def _copy(self, row: str, i: str, source: str, j: str) -> list[Statement]:
        return [Assign(self._cell(row, i, n), self._cell(source, j, n)) for n in range(self._each)]

    def _cell(self, row: str, i: str, word: int) -> str:
        if i.isdigit():
            return f"{row}[{int(i) * self._each + word}]"
        return f"{row}[{self._offset(i)}{f' + {word}' if word else ''}]"

    def _at(self, row: str, i: str) -> str:
        return f"&{self._cell(row, i, 0)}"

    def _offset(self, i: str) -> str:
        if self._each == 1:
            return i
        return f"{self._each} * {i if i.isidentifier() else f'({i})'}"
