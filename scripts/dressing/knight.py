"""A rigged, textured knight who walks along z, with a skinned and painted cape. In metres, with y up."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from measuring.parts import Json

from .gltf import GltfFile
from .props import Point
from .textures import masonry, stripes

FPS, SECONDS, SPEED, CYCLE = 24, 3, 1.3, 1.1  # the last is the time of two steps
SIDES = 14
PATTERNS = {
    "mail": masonry(10, 16, (150, 156, 166), (62, 66, 74)),
    "tabard": stripes(3, 1, 0.3, (236, 200, 84), (34, 70, 150)),
    "cloak": stripes(1, 0, 0.9, (168, 30, 36), (236, 200, 84)),
}

Weights = dict[str, float]
Ring = tuple[Point, float, float, Weights]  # its centre, its radii along x and across that, and its bones


def skeleton() -> dict[str, tuple[str | None, Point]]:
    """Each bone's parent and head."""
    bones: dict[str, tuple[str | None, Point]] = {
        "hips": (None, (0, 0.96, 0)),
        "spine": ("hips", (0, 1.1, 0)),
        "chest": ("spine", (0, 1.28, 0)),
        "head": ("chest", (0, 1.53, 0)),
    }
    for side, x in (("L", 1), ("R", -1)):
        bones |= {
            f"upper_arm.{side}": ("chest", (0.23 * x, 1.44, 0)),
            f"forearm.{side}": (f"upper_arm.{side}", (0.27 * x, 1.15, 0)),
            f"hand.{side}": (f"forearm.{side}", (0.3 * x, 0.9, 0)),
            f"thumb.{side}": (f"hand.{side}", (0.3 * x, 0.87, 0.04)),
            f"thigh.{side}": ("hips", (0.095 * x, 0.92, 0)),
            f"shin.{side}": (f"thigh.{side}", (0.1 * x, 0.52, 0)),
            f"foot.{side}": (f"shin.{side}", (0.1 * x, 0.1, 0)),
        }
    return bones


BONES = skeleton()


@dataclass
class Surface:
    """Rows of points, each row joined to the next."""

    points: list[Point] = field(default_factory=list)
    uvs: list[tuple[float, float]] = field(default_factory=list)
    weights: list[Weights] = field(default_factory=list)
    corners: list[int] = field(default_factory=list)

    def add_rows(self, rows: Sequence[Sequence[tuple[Point, Weights]]]) -> None:
        first, width = len(self.points), len(rows[0])
        for (j, row), i in itertools.product(enumerate(rows), range(width)):
            self.points.append(row[i][0])
            self.weights.append(row[i][1])
            self.uvs.append((i / (width - 1), j / (len(rows) - 1)))
        for j, i in itertools.product(range(len(rows) - 1), range(width - 1)):
            a, b, c, d = (first + (j + down) * width + i + right for down in (0, 1) for right in (0, 1))
            for triangle in ((a, c, d), (a, d, b)) if (i + j) % 2 else ((a, c, b), (c, d, b)):
                if len({self.points[corner] for corner in triangle}) == 3:
                    self.corners += triangle

    def add_tube(self, rings: list[Ring]) -> None:
        """A closed one that runs down, or along z."""
        runs_down = rings[0][0][1] - rings[-1][0][1] > abs(rings[0][0][2] - rings[-1][0][2])

        def around(ring: Ring, step: int) -> tuple[Point, Weights]:
            (x, y, z), wide, deep, weights = ring
            angle = math.tau * (step % SIDES) / SIDES
            across = deep * math.cos(angle)
            return (x + wide * math.sin(angle), *((y, z + across) if runs_down else (y + across, z))), weights

        caps = [(ring[0], 0.0, 0.0, ring[3]) for ring in (rings[0], rings[-1])]
        self.add_rows([[around(ring, step) for step in range(SIDES + 1)] for ring in (caps[0], *rings, caps[1])])


def limb(bones: list[str], end: Point, radii: list[float]) -> list[Ring]:
    """With a radius for each bone's head, and one for the end."""
    heads = [*(BONES[bone][1] for bone in bones), end]
    rings: list[Ring] = []
    for i, bone in enumerate(bones):
        for share in (0, 0.2, 0.5, 0.8):
            x, y, z = (a + (b - a) * share for a, b in zip(heads[i], heads[i + 1], strict=True))
            radius = radii[i] + (radii[i + 1] - radii[i]) * share
            rings.append(((x, y, z), radius, radius, {bone: 0.5, bones[i - 1]: 0.5} if share == 0 < i else {bone: 1}))
    return [*rings, (end, radii[-1], radii[-1], {bones[-1]: 1})]


def trunk() -> Surface:
    outline: list[tuple[float, float, float, Weights]] = [
        (1.52, 0.07, 0.06, {"chest": 1}),
        (1.48, 0.19, 0.1, {"chest": 1}),
        (1.37, 0.185, 0.12, {"chest": 1}),
        (1.28, 0.17, 0.115, {"chest": 0.5, "spine": 0.5}),
        (1.19, 0.15, 0.105, {"spine": 1}),
        (1.1, 0.15, 0.1, {"spine": 0.5, "hips": 0.5}),
        (1.0, 0.175, 0.115, {"hips": 1}),
        (0.88, 0.18, 0.11, {"hips": 1}),
    ]
    surface = Surface()
    surface.add_tube([((0, y, 0), wide, deep, weights) for y, wide, deep, weights in outline])
    return surface


def limbs() -> Surface:
    surface = Surface()
    head = ((1.76, 0.05), (1.73, 0.09), (1.66, 0.105), (1.58, 0.095), (1.54, 0.06), (1.51, 0.055))
    surface.add_tube([((0, y, 0.01), radius, 1.1 * radius, {"head": 1}) for y, radius in head])
    for side, x in (("L", 1), ("R", -1)):
        arm = [f"{bone}.{side}" for bone in ("upper_arm", "forearm", "hand")]
        surface.add_tube(limb(arm, (0.31 * x, 0.76, 0), [0.058, 0.047, 0.04, 0.04]))
        surface.add_tube(limb([f"thumb.{side}"], (0.3 * x, 0.81, 0.06), [0.016, 0.012]))
        surface.add_tube(limb([f"thigh.{side}", f"shin.{side}"], (0.1 * x, 0.09, 0), [0.085, 0.062, 0.045]))
        sole = ((-0.07, 0.045), (0.05, 0.05), (0.17, 0.028))
        surface.add_tube([((0.1 * x, 0.012 + r, z), 0.05, r, {f"foot.{side}": 1}) for z, r in sole])
    return surface


def cape() -> Surface:
    def place(across: float, down: float) -> tuple[Point, Weights]:
        angle, spine = 0.95 * across, min(1.0, 2 * down)
        wide, deep = 0.21 + 0.17 * down, 0.07 + 0.14 * down
        point = (wide * math.sin(angle), 1.49 - 0.95 * down, -0.06 - deep * math.cos(angle))
        return point, {"chest": 1 - spine, "spine": spine}

    surface = Surface()
    surface.add_rows([[place(1 - i / 7, j / 22) for i in range(15)] for j in range(23)])
    return surface


def bend(bone: str, time: float) -> float:
    """Of the walk, in radians about x, which takes what hangs down backward."""
    name, _, side = bone.partition(".")
    phase = math.tau * time / CYCLE + (math.pi if side == "R" else 0)
    swings = {
        "spine": 0.06,
        "thigh": -0.1 - 0.42 * math.sin(phase),
        "shin": 0.15 + 0.75 * max(0.0, math.cos(phase + 0.5)) ** 2,
        "foot": -0.08,
        "upper_arm": 0.3 * math.sin(phase),
        "forearm": -0.4 + 0.2 * math.sin(phase),
    }
    return swings.get(name, 0)


def primitive(file: GltfFile, surface: Surface, texture: str) -> Json:
    names = list(BONES)
    shares = [[(names.index(bone), weight) for bone, weight in each.items() if weight] for each in surface.weights]
    padded = [[*each, *[(0, 0.0)] * (4 - len(each))] for each in shares]
    attributes = {
        "POSITION": file.accessor(list(surface.points)),
        "TEXCOORD_0": file.accessor(list(surface.uvs)),
        "JOINTS_0": file.array([tuple(bone for bone, _ in each) for each in padded], "H"),
        "WEIGHTS_0": file.accessor([tuple(weight for _, weight in each) for each in padded]),
    }
    if texture == "cloak":  # black at the collar, and white at the hem
        attributes["COLOR_0"] = file.accessor([(v, v, v) for _, v in surface.uvs])
    indices = file.array([(corner,) for corner in surface.corners], "H")
    return {"attributes": attributes, "indices": indices, "material": list(PATTERNS).index(texture)}


def add_walk(file: GltfFile) -> None:
    times = [frame / FPS for frame in range(FPS * SECONDS + 1)]
    clock = file.array([(time,) for time in times], "f")
    channels: list[Json] = []
    samplers: list[Json] = []

    def animate(node: int, path: str, value_at: Callable[[float], tuple[float, ...]]) -> None:
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        samplers.append({"input": clock, "output": file.array([value_at(time) for time in times], "f")})

    def turn_of(bone: str) -> Callable[[float], tuple[float, ...]]:
        return lambda time: (math.sin(bend(bone, time) / 2), 0, 0, math.cos(bend(bone, time) / 2))

    animate(0, "translation", lambda time: (0, 0.955 + 0.012 * math.cos(2 * math.tau * time / CYCLE), SPEED * time))
    for node, bone in enumerate(BONES):
        animate(node, "rotation", turn_of(bone))
    file.add("animations", {"name": "walk", "channels": channels, "samplers": samplers})


def write(path: Path) -> None:
    file = GltfFile()
    for name, (parent, head) in BONES.items():
        origin = BONES[parent][1] if parent else (0, 0, 0)
        children = [i for i, (above, _) in enumerate(BONES.values()) if above == name]
        shift = [a - b for a, b in zip(head, origin, strict=True)]
        file.node(name, translation=shift, **({"children": children} if children else {}))
    binds = file.array([(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1) for _, (x, y, z) in BONES.values()], "f")
    skin = file.add("skins", {"name": "rig", "joints": list(range(len(BONES))), "inverseBindMatrices": binds})
    meshes = {"body": [(trunk(), "tabard"), (limbs(), "mail")], "cape": [(cape(), "cloak")]}
    nodes = [
        file.node(name, skin=skin, mesh=file.add("meshes", {"primitives": [primitive(file, *part) for part in parts]}))
        for name, parts in meshes.items()
    ]
    add_walk(file)
    file.save(path, [file.node("rig", children=[0]), *nodes], PATTERNS)
