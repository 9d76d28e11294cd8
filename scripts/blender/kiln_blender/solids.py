"""What triangles enclose."""

from collections.abc import Sequence

from mathutils import Vector

Corners = Sequence[Sequence[Vector]]  # three for each triangle


def enclosed_volume(triangles: Corners) -> float:
    return abs(sum(volume for volume, _ in _tetrahedra(triangles)))


def centre_of_volume(triangles: Corners) -> Vector:
    tetrahedra = _tetrahedra(triangles)
    whole = sum(volume for volume, _ in tetrahedra)
    return sum((offset * (volume / whole) for volume, offset in tetrahedra if whole), triangles[0][0])


def _tetrahedra(triangles: Corners) -> list[tuple[float, Vector]]:
    """The signed volume of each, and its centre from the first corner."""
    apex = triangles[0][0]
    sides = ((a - apex, b - apex, c - apex) for a, b, c in triangles)
    return [(a.dot(b.cross(c)) / 6, (a + b + c) / 4) for a, b, c in sides]
