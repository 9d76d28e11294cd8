"""Blender's matrices, taken apart into what a rigid body can have: a pose, and a stretch of its shape."""

from collections.abc import Iterable
from typing import Any

from mathutils import Matrix

Json = dict[str, Any]

ROUNDING = 2e-5  # relative; what a few products of single-precision matrices leave
FROM_Y_UP = Matrix(((1, 0, 0), (0, 0, -1), (0, 1, 0)))  # kiln's PC2 and GLB are y up


def tidy(value: float) -> float:
    """The number that was typed, where Blender holds it in single precision."""
    return float(f"{value:.7g}") + 0.0


def numbers(values: Iterable[float], factor: float = 1) -> list[float]:
    return [tidy(value * factor) for value in values]


def rotation_of(matrix: Matrix) -> Matrix:
    """The rotation in a 3x3 matrix that may also scale, shear and mirror. As in Blender, a mirror turns every axis."""
    sign = -1 if matrix.determinant() < 0 else 1
    x = (matrix.col[0] * sign).normalized()
    z = x.cross((matrix.col[1] * sign).normalized()).normalized()
    return Matrix((x, z.cross(x), z)).transposed() if z.length > 0.5 else Matrix.Identity(3)


def split(matrix: Matrix) -> tuple[Matrix, Matrix]:
    """A rigid 4x4 pose and a 3x3 stretch, whose product is the matrix."""
    linear = matrix.to_3x3()
    rotation = rotation_of(linear)
    return Matrix.Translation(matrix.translation) @ rotation.to_4x4(), rotation.transposed() @ linear


def alike(first: Matrix, second: Matrix) -> bool:
    """Whether two 3x3 matrices differ only by rounding."""
    return all((a - b).length <= ROUNDING * a.length for a, b in zip(first.col, second.col, strict=True))


def placement(pose: Matrix, metres: float) -> Json:
    w, x, y, z = pose.to_quaternion()
    return {"position": numbers(pose.translation, metres), "rotation": {"xyzw": numbers((x, y, z, w))}}
