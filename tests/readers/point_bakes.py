"""Bakes of deformables, particles and liquids for the readers to read, with what their caches hold."""

import functools
import json
import math
import os
import tempfile
from pathlib import Path

from bakes import WORK, run

FLAG = "flag </script>"


def scene(fps, units, up):
    """Every kind of object, apart from each other. The flag is pulled until it tears. Lengths here are in metres."""
    per_metre = {"m": 1, "cm": 100}[units]

    def at(x, y, z):
        return [value * per_metre for value in ((x, y, z) if up == "y" else (x, -z, y))]

    size = 0.2 * per_metre
    ball, box = {"type": "sphere", "radius": size}, {"type": "box", "size": [size] * 3}
    pulled = {"at": "right", "keys": [{"time": 0}, {"time": 1, "position": at(1.5, 1, 0)}]}
    flag = {"size": [4 * size, 2 * size], "resolution": 6, "upright": True, "tear_strain": 0.1}
    rope = {"from": at(1, 1, 1), "to": at(2, 1, 1), "segments": 6, "pins": [{"at": "start"}]}
    hair = {"shape": box, "count": 3, "segments": 3, "length": size}
    deformables = [
        {"name": FLAG, "type": "cloth", "position": at(0, 1, 0), "pins": [{"at": "left"}, pulled], **flag},
        {"name": "rope", "type": "rope", **rope},
        {"name": "hair", "type": "hair", "position": at(0, 1, 2), **hair},
        {"name": "blob", "type": "soft_body", "shape": ball, "cell_size": size, "position": at(-1, 0.3, 1)},
        {"name": "brick", "type": "soft_body", "shape": box, "cell_size": size, "position": at(-2, 0.2, 1)},
        {"name": "balloon", "type": "shell", "shape": ball, "edge_length": size, "position": at(-1, 0.3, -1)},
    ]
    particles = [
        {"name": "fire", "type": "fire", "position": at(2, 0.2, -1), "rate": 100, "lifetime": [0.05, 0.3]},
        {"name": "sand", "position": at(3, 0.2, 0), "speed": per_metre, "rate": 50, "start": 0.1},
    ]
    water = {"name": "water", "spacing": size / 3, "fills": [{"shape": box, "position": at(0, 0.2, -2)}]}
    return {
        "kiln": 1,
        "units": units,
        "up": up,
        "time": {"fps": fps, "duration": 0.4, "start_frame": 1001},
        "solver": {"quality": "draft"},
        "bodies": [{"name": "ground", "type": "static", "shape": {"type": "plane"}}],
        "deformables": deformables,
        "particles": particles,
        "liquids": [water],
    }


def in_threes(numbers):
    return [numbers[i : i + 3] for i in range(0, len(numbers), 3)]


def farthest(read, cached):
    """Of two lists of points, in the same order."""
    return max((math.dist(a, b) for a, b in zip(read, cached, strict=True)), default=0)


class PointBake:
    def __init__(self, fps, units, up, samples_per_frame=1, time_scale=1):
        self.fps, self.up, self.samples_per_frame, self.time_scale = fps, up, samples_per_frame, time_scale
        self.metres = {"m": 1, "cm": 0.01}[units]
        self.folder = Path(tempfile.mkdtemp(dir=WORK.name))
        self.cache, source = self.folder / "shot.kiln", self.folder / "scene.json"
        source.write_text(json.dumps(scene(fps, units, up)))
        timing = ["--samples-per-frame", samples_per_frame, "--time-scale", time_scale]
        run(os.environ["KILN"], "bake", source, "-o", self.cache, "--threads", 1, *timing)
        shot = json.loads(self.export("shot.json").read_text())
        self.frames = [frame["frame"] for frame in shot["frames"]]
        self.deformables = {item["name"]: item for item in shot["deformables"]}
        self.particles = {item["name"]: item for item in shot["particles"]}
        self.samples = {
            (frame["frame"], item["name"]): item
            for frame in shot["frames"]
            for item in frame["deformables"] + frame["particles"]
        }

    def export(self, name, *options):
        run(os.environ["KILN"], "export", self.cache, "-o", self.folder / name, *options)
        return self.folder / name

    def splits(self, name):
        return self.samples[self.frames[-1], name]["splits"]

    def vectors(self, frame, name, key="points"):
        """A deformable's, with the points of later tears where they will come from."""
        values = in_threes(self.samples[frame, name][key])
        for split in self.splits(name)[len(self.samples[frame, name]["splits"]) :]:
            values.append(values[split["from"]])
        return values

    def triangles(self, name):
        """A deformable's, after its last tear."""
        triangles = in_threes(self.deformables[name]["triangles"])
        for point, split in enumerate(self.splits(name), self.deformables[name]["points"]):
            for index in split["triangles"]:
                triangles[index] = [point if corner == split["from"] else corner for corner in triangles[index]]
        return triangles


@functools.cache
def point_bakes():
    return [PointBake(25, "m", "y"), PointBake(30, "cm", "z", samples_per_frame=2, time_scale=0.5)]
