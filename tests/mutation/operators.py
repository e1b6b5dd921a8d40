"""Small changes to one line of C or assembly, of the kinds that a slip of the hand makes."""

import re
from dataclasses import dataclass

_OPERATORS = {
    "^": "|",
    "&": "|",
    "|": "^",
    "+": "-",
    "-": "+",
    "*": "+",
    "/": "%",
    "<<": ">>",
    ">>": "<<",
    "==": "!=",
    "!=": "==",
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "||": "&&",
    "&&": "||",
    "^=": "|=",
    "|=": "&=",
    "&=": "|=",
    "+=": "-=",
    "-=": "+=",
    "<<=": ">>=",
    ">>=": "<<=",
}
_NUMBER = r"(?<![\w.%])(0x[0-9a-f]+|\d+)(?=u?l*\b)"
_REGISTER = r"%\w+|\b[rxwvqdast]\d{1,2}\b"
_VARIABLE = r"(?<![\w>.])(?!ec_|u?int|const|unsigned|volatile|return|sizeof)[a-z]\w*\b(?! ?\()"
_NEARBY = 6  # lines, from which another name is taken
_COMMENTS = {"avr": ";", "arm": "@", "thumb1": "@", "thumb2": "@", "riscv": "#", "x86_64": "#"}


@dataclass(frozen=True)
class Line:
    file: str
    index: int
    function: str  # or the table that it is part of
    code: str  # without its comment


def c_lines(file, text):
    """The statements in functions, and the rows of tables."""
    name = ""
    for index, line in enumerate(_uncommented(text).split("\n")):
        if opening := re.match(r"\w.*?\b(ec_\w+)(?:[(\[]| =)", line):
            name = opening[1]
        is_statement = re.search(r"[=(]|return|0x", line) and re.search(r"[;{,]\s*$", line)
        if line.startswith(" ") and is_statement and not re.match(r" {9,}const .*[,)]$", line):
            yield Line(file, index, name, line.rstrip())


def assembly_lines(file, text, isa):
    name, is_in_macro = "", False
    for index, line in enumerate(_uncommented(text).split("\n")):
        code = line.partition("//")[0].partition(_COMMENTS.get(isa, "//"))[0].rstrip()
        is_in_macro = ".macro" in code or (is_in_macro and ".endm" not in code)
        if label := re.match(r"(ec_\w+):", code):
            name = label[1]
        elif not is_in_macro and re.match(r"\s+([a-z]|\.(byte|[hx]?word|long|quad|short))", code):
            yield Line(file, index, name, code)


def mutate(lines, position, rng):
    """New text for one line or two, by their indices; or None if the draw changes nothing."""
    line = lines[position]
    around = lines[max(0, position - _NEARBY) : position + _NEARBY + 1]
    nearby = [other.code for other in around if other.function == line.function]
    is_c = line.file.endswith(".c")
    match rng.choice(["delete", "exchange", "number", "number", "name", "name", "verb", "verb"]):
        case "delete" if not is_c or re.match(r" +[\w*][^ ]*( \W*= |\().*;$", line.code):
            changed = ""
        case "exchange" if position + 1 < len(lines):
            following = lines[position + 1]
            are_statements = not is_c or line.code[-1] == following.code[-1] == ";"
            if not are_statements or following.index != line.index + 1:
                return None
            swapped = {line.index: following.code, following.index: line.code}
            return swapped if line.code != following.code else None
        case "number":
            changed = _replace(_NUMBER, line.code, lambda old: _another_number(old, rng), rng)
        case "name":
            changed = _borrow(_VARIABLE if is_c else _REGISTER, line.code, nearby, rng)
        case "verb" if is_c and re.match(r" +ec_\w+\(", line.code):
            changed = _borrow(r"ec_\w+(?=\()", line.code, _alike(line.code, nearby), rng)
        case "verb" if is_c:
            pattern = f"(?<= )({'|'.join(map(re.escape, _OPERATORS))})(?= )"
            changed = _replace(pattern, line.code, _OPERATORS.get, rng)
        case "verb":
            others = _alike(line.code, [other.code for other in lines])
            changed = _borrow(r"(?<=^    )[a-z][\w.]*", line.code, others, rng)
        case _:
            return None
    return None if changed == line.code else {line.index: changed}


def _uncommented(text):
    return re.sub(r"/\*.*?\*/", lambda found: "\n" * found[0].count("\n"), text, flags=re.DOTALL)


def _alike(code, others):
    """Those whose operands have the same shape, so that the mutant is likely to build."""

    def shape(text):
        operands = re.sub(r"^ *[\w.]+", "", text)
        return (
            operands.count(",")
            if "(" in text[:40] and ";" in text
            else re.sub(r"\d+", "0", operands)
        )

    return [other for other in others if shape(other) == shape(code)]


def _replace(pattern, code, change, rng):
    if not (found := list(re.finditer(pattern, code))):
        return code
    spot = rng.choice(found)
    return code[: spot.start()] + change(spot[0]) + code[spot.end() :]


def _borrow(pattern, code, others, rng):
    names = {found[0] for other in others for found in re.finditer(pattern, other)}
    return _replace(pattern, code, lambda old: rng.choice(sorted(names - {old}) or [old]), rng)


def _another_number(text, rng):
    value = int(text, 0) if text.startswith("0x") else int(text)
    flipped = value ^ 1 << rng.randrange(max(1, value.bit_length()))
    value = rng.choice([value + 1, abs(value - 1), flipped])
    return hex(value) if text.startswith("0x") else str(value)
