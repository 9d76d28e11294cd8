"""The 40 kinds of prop, as meshes in metres with y up and the pivot at the middle of the base."""

import math
import random
from dataclasses import dataclass

Point = tuple[float, float, float]
Outline = list[tuple[float, float]]


@dataclass
class Mesh:
    vertices: list[Point]
    faces: list[list[int]]

    def obj(self) -> str:
        lines = ["v " + " ".join(f"{round(x, 7) + 0:.7g}" for x in vertex) for vertex in self.vertices]
        return "\n".join(lines + ["f " + " ".join(str(i + 1) for i in face) for face in self.faces]) + "\n"

    def height(self) -> float:
        return max(y for _, y, _ in self.vertices)


def lofted(rings: list[list[Point]]) -> Mesh:
    """Joins rings of equal length, and caps the first and the last."""
    n = len(rings[0])
    sides = [
        [r * n + i, (r + 1) * n + i, (r + 1) * n + (i + 1) % n, r * n + (i + 1) % n]
        for r in range(len(rings) - 1)
        for i in range(n)
    ]
    caps = [list(range(n)), [len(rings) * n - 1 - i for i in range(n)]]
    return Mesh([point for ring in rings for point in ring], sides + caps)


def turned(sides: int, *profile: tuple[float, float]) -> Mesh:
    """The profile is a list of (radius, height)."""
    angles = [(2 * i + 1) * math.pi / sides for i in range(sides)]
    return lofted([[(r * math.cos(a), y, r * math.sin(a)) for a in angles] for r, y in profile])


def extruded(depth: float, *outline: tuple[float, float]) -> Mesh:
    return lofted([[(x, y, z) for x, y in outline] for z in (depth / 2, -depth / 2)])


def block(width: float, height: float, depth: float) -> Mesh:
    return extruded(depth, (-width / 2, 0), (width / 2, 0), (width / 2, height), (-width / 2, height))


def stone(radius: float, seed: int) -> Mesh:
    draw = random.Random(seed)
    rings = turned(5, (0.7 * radius, 0), (radius, 0.5 * radius), (0.6 * radius, 1.1 * radius))
    rough = [(x * (0.8 + 0.4 * draw.random()), y, z * (0.8 + 0.4 * draw.random())) for x, y, z in rings.vertices]
    return Mesh(rough, rings.faces)


def bridge(width: float, height: float, depth: float, wall: float) -> Mesh:
    x, inner, top = width / 2, width / 2 - wall, height - wall
    outline = [(-x, 0), (-inner, 0), (-inner, top), (inner, top), (inner, 0), (x, 0), (x, height), (-x, height)]
    return extruded(depth, *outline)


@dataclass
class Kind:
    mesh: Mesh
    form: str  # what it collides as
    material: str


KINDS = {
    "crate": Kind(block(0.36, 0.3, 0.3), "box", "pine"),
    "carton": Kind(block(0.3, 0.2, 0.22), "box", "card"),
    "parcel": Kind(block(0.24, 0.1, 0.18), "box", "card"),
    "shoebox": Kind(block(0.3, 0.12, 0.17), "box", "red"),
    "brick": Kind(block(0.22, 0.07, 0.1), "box", "clay"),
    "book": Kind(block(0.17, 0.04, 0.24), "box", "blue"),
    "ledger": Kind(block(0.23, 0.06, 0.32), "box", "green"),
    "plank": Kind(block(0.6, 0.04, 0.12), "box", "pine"),
    "battery": Kind(block(0.2, 0.16, 0.13), "box", "iron"),
    "cereal": Kind(block(0.19, 0.27, 0.08), "box", "yellow"),
    "tin": Kind(turned(10, (0.06, 0), (0.06, 0.13)), "hull", "tin"),
    "paint": Kind(turned(10, (0.1, 0), (0.1, 0.19)), "hull", "blue"),
    "drum": Kind(turned(12, (0.16, 0), (0.16, 0.38)), "hull", "red"),
    "cheese": Kind(turned(12, (0.14, 0), (0.14, 0.09)), "hull", "yellow"),
    "keg": Kind(turned(8, (0.12, 0), (0.15, 0.09), (0.15, 0.23), (0.12, 0.32)), "hull", "oak"),
    "bottle": Kind(turned(8, (0.05, 0), (0.05, 0.17), (0.018, 0.22), (0.018, 0.28)), "hull", "green"),
    "flask": Kind(turned(8, (0.09, 0), (0.025, 0.16), (0.025, 0.21)), "hull", "blue"),
    "jar": Kind(turned(8, (0.075, 0), (0.075, 0.14), (0.05, 0.17)), "hull", "green"),
    "urn": Kind(turned(8, (0.08, 0), (0.13, 0.16), (0.07, 0.3)), "hull", "clay"),
    "bucket": Kind(turned(8, (0.11, 0), (0.15, 0.25), (0.135, 0.25), (0.1, 0.02)), "hull", "tin"),
    "pot": Kind(turned(6, (0.08, 0), (0.11, 0.16), (0.095, 0.16), (0.07, 0.02)), "hull", "clay"),
    "cone": Kind(turned(8, (0.14, 0), (0.025, 0.34)), "hull", "red"),
    "lantern": Kind(turned(6, (0.08, 0), (0.08, 0.18), (0.02, 0.25)), "hull", "iron"),
    "spool": Kind(
        turned(8, (0.11, 0), (0.11, 0.02), (0.05, 0.03), (0.05, 0.13), (0.11, 0.14), (0.11, 0.16)), "hull", "oak"
    ),
    "nut": Kind(turned(6, (0.09, 0), (0.09, 0.07)), "hull", "iron"),
    "ingot": Kind(extruded(0.1, (-0.13, 0), (0.13, 0), (0.1, 0.07), (-0.1, 0.07)), "hull", "yellow"),
    "chock": Kind(extruded(0.14, (-0.12, 0), (0.12, 0), (0.12, 0.14), (0.07, 0.14)), "hull", "oak"),
    "toolbox": Kind(
        extruded(0.36, (-0.09, 0), (0.09, 0), (0.09, 0.12), (0.05, 0.17), (-0.05, 0.17), (-0.09, 0.12)), "hull", "red"
    ),
    "jerrycan": Kind(
        extruded(0.14, (-0.14, 0), (0.14, 0), (0.14, 0.33), (-0.05, 0.33), (-0.14, 0.24)), "hull", "green"
    ),
    "radio": Kind(extruded(0.26, (-0.07, 0), (0.07, 0), (0.07, 0.17), (-0.03, 0.17)), "hull", "blue"),
    "pebble": Kind(stone(0.09, 1), "hull", "stone"),
    "rock": Kind(stone(0.16, 2), "hull", "stone"),
    "coal": Kind(stone(0.11, 3), "hull", "iron"),
    "sack": Kind(stone(0.2, 4), "hull", "card"),
    "stool": Kind(bridge(0.3, 0.24, 0.22, 0.04), "decomposed", "oak"),
    "channel": Kind(bridge(0.16, 0.09, 0.34, 0.03), "decomposed", "tin"),
    "bookend": Kind(
        extruded(0.13, (-0.08, 0), (0.08, 0), (0.08, 0.03), (-0.05, 0.03), (-0.05, 0.19), (-0.08, 0.19)),
        "decomposed",
        "iron",
    ),
    "step": Kind(
        extruded(0.24, (-0.14, 0), (0.14, 0), (0.14, 0.1), (0, 0.1), (0, 0.2), (-0.14, 0.2)), "decomposed", "pine"
    ),
    "boot": Kind(
        extruded(0.1, (-0.1, 0), (0.17, 0), (0.15, 0.06), (0.01, 0.1), (0.01, 0.26), (-0.1, 0.26)), "decomposed", "oak"
    ),
    "girder": Kind(
        extruded(
            0.36,
            (-0.08, 0),
            (0.08, 0),
            (0.08, 0.03),
            (0.02, 0.03),
            (0.02, 0.13),
            (-0.02, 0.13),
            (-0.02, 0.03),
            (-0.08, 0.03),
        ),
        "decomposed",
        "tin",
    ),
}
