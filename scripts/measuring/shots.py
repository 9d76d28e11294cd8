"""Scenes of the kind that artists bake, which Jolt and Bullet cannot run: fracture, glue and concave contact."""

import itertools
import json
import math
from collections.abc import Callable
from pathlib import Path

from .parts import Json, ball, body, box, ground, scene
from .vectors import Vector

WRECKING_BALL = Path(__file__).resolve().parents[2] / "scenes" / "wrecking_ball.json"
CONCRETE = {"stuff": {"preset": "concrete"}}


def ring(sides: int, height: float, radius: Callable[[float], float]) -> list[Vector]:
    angles = (math.tau * side / sides for side in range(sides))
    return [(radius(angle) * math.cos(angle), height, -radius(angle) * math.sin(angle)) for angle in angles]


def lofted(rings: list[list[Vector]], closed: bool = False) -> Json:
    """A solid whose surface runs from ring to ring. Its ends are capped, or else joined to each other."""
    sides, vertices = len(rings[0]), list(itertools.chain(*rings))
    triangles = []
    for low, side in itertools.product(range(len(rings) - (0 if closed else 1)), range(sides)):
        a, b, c, d = (at % len(rings) * sides + (side + step) % sides for at in (low, low + 1) for step in (0, 1))
        triangles += [(a, b, d), (a, d, c)]
    if not closed:
        foot, head, top = len(vertices), len(vertices) + 1, len(vertices) - sides
        vertices += [(0, rings[0][0][1], 0), (0, rings[-1][0][1], 0)]
        for side in range(sides):
            triangles += [(foot, (side + 1) % sides, side), (head, top + side, top + (side + 1) % sides)]
    return {"type": "mesh", "vertices": vertices, "triangles": triangles}


def column() -> Json:
    """A steel ball breaks a fluted column of 512 triangles into 60 concave pieces."""

    def course(height: float, radius: float, flute: float) -> list[Vector]:
        return ring(32, height, lambda angle: radius - flute * math.sin(8 * angle) ** 2)

    base, capital = [(0, 0.4, 0), (0.15, 0.4, 0)], [(2.85, 0.36, 0), (3, 0.36, 0)]
    shaft = [(0.2, 0.3, 0.03), (1.1, 0.3, 0.03), (2, 0.28, 0.03), (2.8, 0.25, 0.025)]
    shape = lofted([course(*each) for each in base + shaft + capital])
    focus = {"point": (0, 1.5, 0.25), "radius": 0.5, "share": 0.7}
    fracture = {"pieces": 60, "seed": 1, "focus": focus, "glue": {"strength": 5e5, "to": "ground"}}
    shot = body("ball", ball(0.2), (0, 1.5, 1), material="steel", velocity=(0, 0, -14), appear_time=0.75)
    return scene(3, [ground(), body("column", shape, (0, 0, 0), fracture=fracture), shot], materials=CONCRETE)


def nut() -> Json:
    """A smooth nut spins down a bolt of 22 mm with a pitch of 4 mm. They have 4,800 triangles."""
    pitch, rise, clearance = 0.004, 0.0005, 0.0004

    def thread(turn: int, radius: float) -> list[Vector]:
        return ring(24, turn * rise, lambda angle: radius + 0.001 * math.cos(angle - math.tau * turn * rise / pitch))

    bolt = lofted([thread(turn, 0.011) for turn in range(81)])
    outside = [ring(24, turn * rise, lambda _: 0.02) for turn in (0, 16)]
    shape = lofted(outside + [thread(turn, 0.011 + clearance) for turn in range(16, -1, -1)], closed=True)
    spun = body("nut", shape, (0, 7 * pitch, 0), angular_velocity=(0, -30, 0))
    return scene(0.4, [body("bolt", bolt, (0, 0, 0), type="static"), spun], friction=0)


def coincident() -> Json:
    """A hundred cubes that were pasted in one place."""
    return scene(0.04, [body(f"copy{i:02}", box(1, 1, 1), (0, 0, 0)) for i in range(100)])


def building() -> Json:
    """Eight storeys of 20,000 glued blocks, 20 m square, fall when most of the lowest storey's walls are blown away."""
    side, courses, block, slab = 40, 6, 0.5, 0.25
    bodies = [ground()]
    for storey, row, place in itertools.product(range(8), range(side), range(side)):
        floor, x, z = storey * (courses * block + slab), (row + 0.5) * block, (place + 0.5) * block
        name = f"block_{storey}_{row:02}_{place:02}"
        bodies.append(body(name, box(block, slab, block), (x, floor + courses * block + slab / 2, z)))
        in_walls = [across in (0, side - 1) for across in (row, place)]
        is_pillar = not any(in_walls) and all(across in (6, 13, 20, 26, 33) for across in (row, place))
        has_window = in_walls.count(True) == 1 and (place if in_walls[0] else row) % 5 == 2
        for course in range(courses if any(in_walls) or is_pillar else 0):
            if has_window and 2 <= course < 5:
                continue
            blown = {"vanish_time": 0.2} if storey == 0 and row < side - 1 else {}
            shape, y = box(block, block, block), floor + (course + 0.5) * block
            bodies.append(body(f"{name}_{course}", shape, (x, y, z), **blown))
    return scene(4, bodies, materials=CONCRETE, glue=[{"bodies": "block_*", "to": "ground", "strength": 2e6}])


def wrecking_ball() -> Json:
    example: Json = json.loads(WRECKING_BALL.read_bytes())
    del example["time"]["samples_per_frame"]  # as in the other shots
    return example


SHOTS: dict[str, Callable[[], Json]] = {
    "column": column,
    "nut": nut,
    "coincident": coincident,
    "wrecking_ball": wrecking_ball,
    "building": building,
}
