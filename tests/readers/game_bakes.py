"""A bake of boxes, debris and cloth for the game formats, with the points that any of them must show."""

import functools
import itertools
import json
import math
import os
import tempfile
from pathlib import Path

from bakes import WORK, probes, run
from point_bakes import in_threes

Point = list[float]
FPS = 25
CRATE, OFFSET = [30, 20, 10], [25, 0, 5]  # cm; the box is off its body's pivot
GRAINS = [[2, 0.5, 0.5], [1, 1, 1]]  # at a width of 1


def scene() -> dict[str, object]:
    """In centimetres with z up, so that every format must convert it. The flag is pulled until it tears."""
    crate = {"type": "compound", "parts": [{"shape": {"type": "box", "size": CRATE}, "position": OFFSET}]}
    bodies = [
        {"name": f"crate{i}", "shape": crate, "position": [70 * i, 0, 45], "angular_velocity": [2, i, -3], **more}
        for i, more in enumerate([{}, {"material": "wood"}, {"appear_time": 0.13}, {"vanish_time": 0.25}, {}])
    ]
    pulled = {"at": "right", "keys": [{"time": 0}, {"time": 1, "position": [150, 200, 100]}]}
    flag = {"name": "flag", "type": "cloth", "size": [80, 40], "resolution": 4, "upright": True, "tear_strain": 0.1}
    debris = {"shapes": [{"type": "box", "size": [7 * side for side in size]} for size in GRAINS]}
    grit = {"name": "grit", "rate": 60, "speed": 100, "lifetime": [0.1, 0.2], "width": [3, 8], "growth": 5}
    return {
        "kiln": 1,
        "units": "cm",
        "up": "z",
        "time": {"fps": FPS, "duration": 0.48},
        "solver": {"quality": "draft"},
        "bodies": [{"name": "ground", "type": "static", "shape": {"type": "plane"}}, *bodies],
        "deformables": [{**flag, "position": [0, 200, 100], "pins": [{"at": "left"}, pulled]}],
        "particles": [{**grit, "position": [0, -150, 50], "debris": debris}],
    }


def corners(position: Point, rotation: Point, size: Point, offset: Point) -> list[Point]:
    origin, *ends = probes(position, rotation, 1)
    axes = [[e - o for e, o in zip(end, origin, strict=True)] for end in ends]
    places = itertools.product(*([o - s / 2, o + s / 2] for o, s in zip(offset, size, strict=True)))
    return [[origin[i] + sum(p * axis[i] for p, axis in zip(at, axes, strict=True)) for i in range(3)] for at in places]


def in_gltf(points: list[Point]) -> list[Point]:
    return [[x / 100, z / 100, -y / 100] for x, y, z in points]


def gap(ours: list[Point], theirs: list[Point]) -> float:
    """The farthest that a point of either list is from the other list."""
    a, b = set(map(tuple, ours)), set(map(tuple, theirs))
    return max(min(math.dist(p, q) for q in other) for one, other in ((a, b), (b, a)) for p in one)


def visible(points: list[Point]) -> list[Point]:
    """Of the corners of triangles, those whose triangle has not shrunk to nothing."""
    return [corner for triangle in in_threes(points) if math.dist(*triangle[:2]) > 1e-5 for corner in triangle]


class GameBake:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=WORK.name))
        self.cache, source = self.folder / "shot.kiln", self.folder / "scene.json"
        source.write_text(json.dumps(scene()))
        run(os.environ["KILN"], "bake", source, "-o", self.cache, "--threads", 1)
        self.frames = json.loads(self.export("shot.json").read_text())["frames"]

    def export(self, name: str, *options: object) -> Path:
        run(os.environ["KILN"], "export", self.cache, "-o", self.folder / name, *options)
        return self.folder / name

    def grains(self, sample: int) -> list[Point]:
        """The corners of the debris, in the scene's unit and axes."""
        (grit,) = self.frames[sample]["particles"]
        return [
            corner
            for i, (position, width) in enumerate(zip(in_threes(grit["positions"]), grit["widths"], strict=True))
            for corner in corners(
                position, grit["rotations"][4 * i :][:4], [width * s for s in GRAINS[grit["shapes"][i]]], [0, 0, 0]
            )
        ]

    def points(self, sample: int) -> list[Point]:
        """Every vertex that moves, in glTF's unit and axes."""
        frame = self.frames[sample]
        crates = [corners(body["position"], body["rotation"]["xyzw"], CRATE, OFFSET) for body in frame["bodies"]]
        return in_gltf([*itertools.chain(*crates), *self.grains(sample), *in_threes(frame["deformables"][0]["points"])])

    def worst_gap(self, samples: list[list[Point]]) -> float:
        """In metres, given the corners of the triangles that a reader has in each sample."""
        return max(gap(visible(read), self.points(i)) for i, read in zip(range(len(self.frames)), samples, strict=True))


@functools.cache
def game_bake() -> GameBake:
    return GameBake()
