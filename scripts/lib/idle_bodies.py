"""Twins of a random scene that differ from it only in what must change nothing."""

import copy
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from .random_scene import Json, Maker

# The deepest overlap that each quality allows, as a share of a body's size.
OVERLAP_LIMITS = {"draft": 1e-2, "film": 4e-4, "reference": 1e-4}

FAR = 1000  # cells
SLAB_WIDTH, IDLE_PLACE = 80, 35  # cells; nothing that is thrown gets that far
SLAB_WEIGHT = 1e5  # times that of all the thrown bodies
SLAB_TRACE = 1e-5  # of the tolerance: the most that an idle cube may move the slab and count as rounding
FASTEST = 1.5  # times the scene's typical speed

# In the time that a body takes to fall half a cell. It covers the first few impacts; each one magnifies a difference.
SLAB_TIME = 2.5


@dataclass
class Twins:
    plain: Json
    other: Json
    tolerance: float  # how far a body of one may be from that of the other, in the scene's unit


def cube(maker: Maker, name: str, size: tuple[float, float, float], at: tuple[float, float, float]) -> Json:
    shape = {"type": "box", "size": [abs(edge) for edge in maker.place(*size)]}
    return {"name": name, "shape": shape, "position": maker.place(*at)}


def plain_name(name: str) -> str:
    """Undoes the renaming in `with_idle_body_far_away`."""
    return name.rpartition("~")[2]


def with_idle_body_far_away(seed: int) -> Json:
    """The scene with a cube on a pedestal and an emitter, far off. Its own bodies get other names and another order."""
    maker, chance = Maker(seed), random.Random(seed)
    scene = maker.make().scene
    names = {body["name"]: f"{chance.randrange(1000):03}~{body['name']}" for body in scene["bodies"]}
    for item in [*scene["bodies"], *scene["joints"], *scene["springs"]]:
        item |= {key: names[item[key]] for key in ("name", "a", "b") if key in item}
    # A wall that is a plane fills all the space behind it.
    has_planes = any(body["shape"]["type"] == "plane" for body in scene["bodies"])
    groups = {"groups": "idle", "collides_with": "idle"} if has_planes else {}
    scene["bodies"] += [
        cube(maker, "pedestal", (9, 1, 9), (FAR, 0.5, 0)) | groups | {"type": "static"},
        cube(maker, "500", (1, 1, 1), (FAR, 1.5, 0)) | groups,
    ]
    chance.shuffle(scene["bodies"])
    if chance.random() < 1 / 2:
        scene["particles"] = [{"name": "sand", "position": maker.place(FAR, 3, 0), "rate": 10, **groups}]
    return scene


def on_a_slab(seed: int) -> Twins:
    """The scene's bodies thrown onto a heavy dynamic slab, without and with a cube that rests on its far side."""
    maker = Maker(seed)
    made = maker.make()
    thrown = [body for body in made.scene["bodies"] if body.get("type") != "static"]
    for body in thrown:
        if "velocity" in body:
            share = min(1, FASTEST * maker.speed / math.hypot(*body["velocity"]))
            body["velocity"] = [value * share for value in body["velocity"]]
    ground = {"name": "ground", "type": "static", "shape": {"type": "plane"}, "position": maker.place(0, -2, 0)}
    slab = cube(maker, "slab", (SLAB_WIDTH, 2, SLAB_WIDTH), (0, -1, 0)) | {"mass": SLAB_WEIGHT * made.mass}
    duration = SLAB_TIME * maker.time
    plain: Json = made.scene | {
        "time": {"fps": 10 / duration, "duration": duration},
        "bodies": [ground, slab, *thrown],
        "forces": [],
    }
    other = copy.deepcopy(plain)
    other["bodies"].append(cube(maker, "idle", (1, 1, 1), (IDLE_PLACE, 0.5, 0)) | {"mass": maker.typical_mass})
    return Twins(plain, other, OVERLAP_LIMITS[plain["solver"]["quality"]] * maker.cell)


def with_slab_moved(plain: Json, trace: float) -> Iterator[Json]:
    """The scene without the cube, and with its ground and slab moved by `trace` each way along each axis."""
    for axis in range(3):
        for sign in (1, -1):
            moved = copy.deepcopy(plain)
            for body in moved["bodies"][:2]:
                body["position"][axis] += sign * trace
            yield moved
