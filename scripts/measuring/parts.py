"""The pieces that measured scenes are written from."""

import itertools
import random
from collections.abc import Callable
from typing import Any

from .vectors import Vector, turn_about

Json = dict[str, Any]

GRAVITY = 9.81
DENSITY = 1000
FPS = 25


def box(*size: float) -> Json:
    return {"type": "box", "size": size}


def ball(radius: float) -> Json:
    return {"type": "sphere", "radius": radius}


def body(name: str, shape: Json, position: Vector, **keys: object) -> Json:
    return {"name": name, "shape": shape, "position": position, "material": "stuff", **keys}


def ground() -> Json:
    return body("ground", {"type": "plane"}, (0, 0, 0), type="static")


def terrain(cells: int, spacing: float, height: Callable[[float, float], float]) -> Json:
    """A static square mesh about the origin, with two triangles in each cell."""
    width = cells + 1
    marks = [i * spacing - cells * spacing / 2 for i in range(width)]
    triangles = []
    for row, column in itertools.product(range(cells), repeat=2):
        near, far = row * width + column, (row + 1) * width + column
        triangles += [(near, far, near + 1), (near + 1, far, far + 1)]
    vertices = [(x, height(x, z), z) for z, x in itertools.product(marks, repeat=2)]
    shape = {"type": "mesh", "as": "soup", "vertices": vertices, "triangles": triangles}
    return body("floor", shape, (0, 0, 0), type="static")


def random_direction(chance: random.Random) -> Vector:
    return [chance.gauss(0, 1) for _ in range(3)]


def random_rotation(chance: random.Random) -> Json:
    return {"xyzw": turn_about(random_direction(chance), chance.uniform(0, 3.14))}


def pit_of_cubes(side: int, layers: int) -> list[Json]:
    """Half-metre cubes at random angles, on a grid above a walled square of ground."""
    chance, spacing, jitter = random.Random(1), 0.95, 0.025
    reach, height = side * spacing / 2 + 0.75, layers * spacing + 2
    along_z, along_x = box(1, height, 2 * reach), box(2 * reach, height, 1)
    walls = [(along_z, reach, 0.0), (along_z, -reach, 0.0), (along_x, 0.0, reach), (along_x, 0.0, -reach)]
    bodies = [ground()]
    bodies += [body(f"wall{i}", shape, (x, height / 2, z), type="static") for i, (shape, x, z) in enumerate(walls)]
    for layer, row, column in itertools.product(range(layers), range(side), range(side)):
        x, z = ((i - (side - 1) / 2) * spacing + chance.uniform(-jitter, jitter) for i in (row, column))
        name, place = f"c{layer:03}_{row:03}_{column:03}", (x, (layer + 1) * spacing, z)
        bodies.append(body(name, box(0.5, 0.5, 0.5), place, rotation=random_rotation(chance)))
    return bodies


def chain(prefix: str, top: Vector, links: int) -> tuple[list[Json], list[Json]]:
    """The bodies and the ball joints of a level chain of 0.25 m links, which runs along x from a fixed point."""
    bodies: list[Json] = []
    joints: list[Json] = []
    for i in range(links):
        name, start = f"{prefix}{i:02}", top[0] + 0.25 * i
        joints.append({"type": "ball", "a": name, "anchor": (start, top[1], top[2])})
        if bodies:
            joints[-1]["b"] = bodies[-1]["name"]
        bodies.append(body(name, box(0.25, 0.08, 0.08), (start + 0.125, top[1], top[2])))
    return bodies, joints


def scene(seconds: float, bodies: list[Json], friction: float = 0.5, restitution: float = 0, **keys: object) -> Json:
    return {
        "kiln": 1,
        "gravity": (0, -GRAVITY, 0),
        "time": {"fps": FPS, "duration": seconds},
        "materials": {"stuff": {"density": DENSITY, "friction": friction, "restitution": restitution}},
        "bodies": bodies,
        **keys,
    }
