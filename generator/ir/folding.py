"""Constant folding and known-zero bits.

The builder asks as it goes, since algorithms steer by the answers: a reduction stops when the high
words are known to be zero.
"""

from curvesmith.generator.ir.words import Opcode, Operand, Value


def ones(bits: int) -> int:
    return (1 << max(bits, 0)) - 1


def possible(operand: Operand) -> int:
    return operand if isinstance(operand, int) else operand.possible


def possible_result(opcode: Opcode, a: Operand, b: Operand, bits: int) -> int:
    """The bits of the result that can be set."""
    left, right = possible(a), possible(b)
    match opcode:
        case Opcode.XOR | Opcode.OR:
            return left | right
        case Opcode.AND:
            return left & right
        case Opcode.SHL:
            return left << right & ones(bits)
        case Opcode.SHR:
            return left >> right
        case Opcode.SHL_BY | Opcode.SHR_BY | Opcode.SHL_OUT | Opcode.SHR_OUT:
            return ones(bits) if left else 0
        case Opcode.SWAP:
            return (left << bits // 2 | left >> bits // 2) & ones(bits)
        case Opcode.TOP_BIT:
            return ones(_top_bit(left).bit_length())
        case Opcode.ABOVE:
            return int(left > 0)
        case Opcode.NEG:
            return ones(bits) if left else 0
        case Opcode.ADD:
            return ones(min(bits, (left + right).bit_length()))
        case Opcode.SUB:
            return ones(bits)
        case Opcode.MUL:
            return ones((left * right).bit_length())
        case Opcode.RESIZE:
            return left & ones(bits)


def simplify(opcode: Opcode, a: Operand, b: Operand, bits: int) -> Operand | None:
    """The result, if no operation is needed for it."""
    if isinstance(a, int) and isinstance(b, int):
        return _evaluate(opcode, a, b, bits)
    if possible_result(opcode, a, b, bits) == 0:
        return 0
    match opcode:
        case Opcode.XOR if a is b:
            return 0
        case Opcode.XOR | Opcode.OR | Opcode.SHL | Opcode.SHR if b == 0:
            return a
        case Opcode.AND if not isinstance(b, Value) and possible(a) & ~b == 0:
            return a
        case Opcode.RESIZE if isinstance(a, Value) and a.bits == bits:
            return a
    return None


def _top_bit(number: int) -> int:
    return max(number.bit_length() - 1, 0)


def _evaluate(opcode: Opcode, a: int, b: int, bits: int) -> int:
    match opcode:
        case Opcode.XOR:
            return a ^ b
        case Opcode.NEG:
            return -a & ones(bits)
        case Opcode.ADD:
            return a + b & ones(bits)
        case Opcode.SUB:
            return a - b & ones(bits)
        case Opcode.MUL:
            return a * b
        case Opcode.SHL_BY | Opcode.SHL_OUT:
            return a << b >> bits * (opcode is Opcode.SHL_OUT) & ones(bits)
        case Opcode.SHR_BY | Opcode.SHR_OUT:
            return a << bits * (opcode is Opcode.SHR_OUT) >> b & ones(bits)
        case Opcode.TOP_BIT:
            return _top_bit(a)
        case Opcode.ABOVE:
            return int(a > b)
    # For the rest, the bits that can be set in a result of constants are the result.
    return possible_result(opcode, a, b, bits)
