"""Vectors and rotations as plain sequences. A rotation is a unit quaternion, (x, y, z, w)."""

import math
from collections.abc import Sequence

Vector = Sequence[float]


def plus(a: Vector, b: Vector, times: float = 1) -> Vector:
    return [p + times * q for p, q in zip(a, b, strict=True)]


def scaled(a: Vector, factor: float) -> Vector:
    return [p * factor for p in a]


def each_times(a: Vector, b: Vector) -> Vector:
    return [p * q for p, q in zip(a, b, strict=True)]


def unit(a: Vector) -> Vector:
    return scaled(a, 1 / math.hypot(*a))


def cross(a: Vector, b: Vector) -> Vector:
    return [a[j] * b[k] - a[k] * b[j] for j, k in ((1, 2), (2, 0), (0, 1))]


def turn_about(axis: Vector, radians: float) -> Vector:
    return [*scaled(unit(axis), math.sin(radians / 2)), math.cos(radians / 2)]


def rotated(rotation: Vector, v: Vector) -> Vector:
    axis = rotation[:3]
    return plus(v, cross(axis, plus(cross(axis, v), v, rotation[3])), 2)


def unrotated(rotation: Vector, v: Vector) -> Vector:
    return rotated([*rotation[:3], -rotation[3]], v)


def degrees_between(a: Vector, b: Vector) -> float:
    return math.degrees(math.atan2(math.hypot(*cross(a, b)), sum(each_times(a, b))))
