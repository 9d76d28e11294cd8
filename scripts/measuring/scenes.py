"""The scenes that are timed."""

import itertools
import math
import random
from collections.abc import Callable

from .parts import Json, ball, body, box, chain, ground, pit_of_cubes, random_direction, random_rotation, scene, terrain
from .vectors import each_times, unit

CRATE = box(0.8, 0.5, 0.8)


def smash() -> Json:
    bodies = [ground(), body("ball", ball(1), (-20, 5, 0.3), mass=10_000, velocity=(30, 0, 0))]
    for layer, width in enumerate(range(12, 0, -1)):
        for row, column in itertools.product(range(width), repeat=2):
            place = (row - (width - 1) / 2, layer + 0.5, column - (width - 1) / 2)
            bodies.append(body(f"b{layer:02}_{row:02}_{column:02}", box(1, 1, 1), place, mass=100))
    return scene(4, bodies)


def rockfall() -> Json:
    chance = random.Random(2)
    outlines = [[each_times(unit(random_direction(chance)), (0.5, 0.3, 0.4)) for _ in range(20)] for _ in range(16)]
    bodies = [terrain(200, 0.4, lambda x, z: 1.5 * math.sin(x / 4) * math.cos(z / 5))]
    for layer, row, column in itertools.product(range(4), range(16), range(16)):
        shape = {"type": "hull", "points": chance.choice(outlines)}
        place = (1.5 * row - 12, 3 + 1.2 * layer, 1.5 * column - 12)
        bodies.append(body(f"r{layer}_{row:02}_{column:02}", shape, place, rotation=random_rotation(chance)))
    return scene(4, bodies, friction=0.6)


def chains() -> Json:
    bodies, joints = [ground()], []
    for i in range(100):
        links, pins = chain(f"l{i:02}_", (0, 4, 0.5 * i), 20)
        bodies += links
        joints += pins
    return scene(4, bodies, joints=joints)


def level() -> Json:
    chance, bodies = random.Random(3), [ground()]
    for row, column, layer in itertools.product(range(50), range(50), range(4)):
        x, z = (3 * i + chance.uniform(-0.1, 0.1) for i in (row, column))
        bodies.append(body(f"k{row:02}_{column:02}_{layer}", CRATE, (x, 0.3 + 0.55 * layer, z)))
    return scene(4, bodies)


def pile_among_sleepers() -> Json:
    """pile_100, beside 25,000 sleeping stacks of four crates that it cannot reach."""
    sleepers = [
        body(f"s{row:03}_{column:03}_{layer}", CRATE, (20 + 2 * row, 0.25 + 0.5 * layer, 2 * column), asleep=True)
        for row, column, layer in itertools.product(range(125), range(200), range(4))
    ]
    return scene(2, pit_of_cubes(5, 4) + sleepers)


SCENES: dict[str, Callable[[], Json]] = {
    "smash": smash,
    "pile_1k": lambda: scene(4, pit_of_cubes(10, 10)),
    "pile_10k": lambda: scene(4, pit_of_cubes(32, 10)),
    "pile_100k": lambda: scene(2, pit_of_cubes(100, 10)),
    "rockfall": rockfall,
    "chains": chains,
    "level": level,
    "pile_100": lambda: scene(2, pit_of_cubes(5, 4)),
    "pile_among_sleepers": pile_among_sleepers,
}
