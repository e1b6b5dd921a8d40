"""ECDH, ECDSA and ElGamal on bytes, as SEC 1, FIPS 186-5 and RFC 6979 define them.

Each method has the inputs of the C function of its name. None stands for an error.
"""

import hmac
from collections.abc import Iterator
from functools import cache
from itertools import islice

from curvesmith.model import Curve
from curvesmith.verify.reference import embedding
from curvesmith.verify.reference.binary import Field
from curvesmith.verify.reference.group import Group, Point

_SPARE_SEED_BYTES = 16
_MOST_NONCES = 4096  # on a curve of a few points, it may be that none works


class Protocols:
    def __init__(self, curve: Curve) -> None:
        self.group = group = Group(curve)
        self.field, self.order, self.scalar_bytes = group.field, curve.order, curve.scalar_bytes
        self.seed_bytes = curve.scalar_bytes + _SPARE_SEED_BYTES
        self._decode, self._multiply = cache(group.decode), cache(group.multiply)

    def point_check(self, point: bytes) -> bool:
        return self._decode(point) is not None

    def point_mul(self, k: bytes, point: bytes) -> bytes | None:
        return self._encode(self._multiple(k, self._decode(point)))

    def public_key(self, k: bytes) -> bytes | None:
        return self._encode(self._multiple(k, self.group.generator))

    def keygen(self, seed: bytes) -> tuple[bytes, bytes]:
        k = int.from_bytes(seed) % (self.order - 1) + 1
        return self._bytes(k), self.group.encode(self._multiply(k, self.group.generator))

    def ecdh(self, k: bytes, peer: bytes) -> bytes | None:
        shared = self._multiple(k, self._decode(peer))
        return shared and self.field.encode(shared[0])

    def ecdh_cofactor(self, k: bytes, peer: bytes) -> bytes | None:
        shared = self._multiply(self.group.curve.cofactor, self._multiple(k, self._decode(peer)))
        return shared and self.field.encode(shared[0])

    def point_compress(self, point: bytes) -> bytes | None:
        p = self._decode(point)
        return p and bytes([2 + self._sign(*p)]) + self.field.encode(p[0])

    def point_decompress(self, compressed: bytes) -> bytes | None:
        x = self.field.decode(compressed[1:])
        lifted = None if x is None else self.group.lift(x)
        encoded = (self.group.encode(p) for p in (lifted, self.group.negate(lifted)) if p)
        return next((point for point in encoded if self.point_compress(point) == compressed), None)

    def ecdsa_sign(self, k: bytes, digest: bytes) -> bytes | None:
        if not self._in_range(k):
            return None
        nonces = islice(self.nonces(k, digest), _MOST_NONCES)
        return next(filter(None, (self.ecdsa_sign_with_nonce(k, digest, n) for n in nonces)), None)

    def ecdsa_sign_with_nonce(self, k: bytes, digest: bytes, nonce: bytes) -> bytes | None:
        n, commitment = self.order, self._multiple(nonce, self.group.generator)
        if commitment is None or not self._in_range(k):
            return None
        r = self.field.number(commitment[0]) % n
        s = (self._leftmost(digest) + r * int.from_bytes(k)) * pow(int.from_bytes(nonce), -1, n) % n
        return self._bytes(r) + self._bytes(s) if r and s else None

    def ecdsa_verify(self, signature: bytes, point: bytes, digest: bytes) -> bool:
        n, key, halves = self.order, self._decode(point), self._halves(signature)
        if key is None or halves is None:
            return False
        r, inverse = halves[0], pow(halves[1], -1, n)
        of_base = self._multiply(self._leftmost(digest) * inverse % n, self.group.generator)
        total = self.group.add(of_base, self._multiply(r * inverse % n, key))
        return total is not None and self.field.number(total[0]) % n == r

    def nonces(self, k: bytes, digest: bytes) -> Iterator[bytes]:
        """RFC 6979's candidates, those out of range too."""
        key, value = bytes(32), b"\1" * 32
        seed = k + self._bytes(self._leftmost(digest) % self.order)
        for separator in (b"\0", b"\1"):
            key = _hmac(key, value + separator + seed)
            value = _hmac(key, value)
        while True:
            stream = b""
            while len(stream) < self.scalar_bytes:
                stream += (value := _hmac(key, value))
            yield self._bytes(self._leftmost(stream))
            key = _hmac(key, value + b"\0")
            value = _hmac(key, value)

    def signature_to_der(self, signature: bytes) -> bytes | None:
        halves = self._halves(signature)
        integers = (_tagged(2, h.to_bytes(h.bit_length() // 8 + 1)) for h in halves or ())
        return halves and _tagged(0x30, b"".join(integers))

    def signature_from_der(self, der: bytes) -> bytes | None:
        """DER has one encoding for each value, so a loose reading is checked by writing it back."""
        r, rest = _untagged(_untagged(der)[0])
        halves = [int.from_bytes(half) for half in (r, _untagged(rest)[0])]
        signature = b"".join(self._bytes(half % self.order) for half in halves)
        return signature if self.signature_to_der(signature) == der else None

    def elgamal_encrypt(self, message_point: bytes, point: bytes, nonce: bytes) -> bytes | None:
        message, pad = self._decode(message_point), self._multiple(nonce, self._decode(point))
        hidden = self._encode(message and pad and self.group.add(message, pad))
        hint = self.public_key(nonce)
        return hint and hidden and hint + hidden

    def elgamal_decrypt(self, two_points: bytes, k: bytes) -> bytes | None:
        half = len(two_points) // 2
        pad, hidden = (
            self._multiple(k, self._decode(two_points[:half])),
            self._decode(two_points[half:]),
        )
        return self._encode(pad and hidden and self.group.add(hidden, self.group.negate(pad)))

    def point_embed(self, message: bytes) -> bytes | None:
        return self._encode(embedding.embed(self.group, message))

    def point_extract(self, point: bytes) -> bytes | None:
        return embedding.extract(self.group, self._decode(point))

    def _sign(self, x: int, y: int) -> int:
        field = self.field
        if isinstance(field, Field):
            return field.mul(y, field.inv(x)) & 1
        return next(filter(None, field.coefficients(y)), 0) & 1

    def _leftmost(self, digest: bytes) -> int:
        return int.from_bytes(digest) >> max(0, 8 * len(digest) - self.order.bit_length())

    def _halves(self, signature: bytes) -> tuple[int, int] | None:
        r, s = signature[: self.scalar_bytes], signature[self.scalar_bytes :]
        return (
            (int.from_bytes(r), int.from_bytes(s))
            if self._in_range(r) and self._in_range(s)
            else None
        )

    def _in_range(self, k: bytes) -> bool:
        return 0 < int.from_bytes(k) < self.order

    def _multiple(self, k: bytes, p: Point) -> Point:
        return self._multiply(int.from_bytes(k), p) if self._in_range(k) else None

    def _encode(self, p: Point) -> bytes | None:
        return p and self.group.encode(p)

    def _bytes(self, scalar: int) -> bytes:
        return scalar.to_bytes(self.scalar_bytes)


def _hmac(key: bytes, data: bytes) -> bytes:
    return hmac.digest(key, data, "sha256")


def _tagged(tag: int, contents: bytes) -> bytes:
    size = len(contents).to_bytes((len(contents).bit_length() + 7) // 8)
    return bytes([tag, *[0x80 + len(size)] * (len(contents) > 127)]) + size + contents


def _untagged(data: bytes) -> tuple[bytes, bytes]:
    """The contents of the first value, and what follows it."""
    first = int.from_bytes(data[1:2])
    start = 2 + max(0, first - 0x80)
    end = start + (int.from_bytes(data[2:start]) if first > 0x80 else first)
    return data[start:end], data[end:]
