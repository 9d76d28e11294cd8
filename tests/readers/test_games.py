"""Blender, Godot, Chromium and OpenUSD play skins, morph targets, vertex animation textures and debris."""

import functools
import json
import math
import os
import shutil
import struct
import subprocess
import time
import unittest
from pathlib import Path
from typing import Any

from bakes import HERE, POSE_LIMIT, gltf_findings, run
from game_bakes import FPS, Point, game_bake, gap, visible
from point_bakes import in_threes
from pxr import Gf, UsdGeom
from test_usd import checked_stage

SKIN = ["--gltf-layout", "skin"]
LAYOUTS = {"nodes.glb": [], "skin.glb": SKIN, "skins.glb": [*SKIN, "--gltf-bones", "4"]}
GODOT_PROJECT = f"""config_version=4
[importer_defaults]
scene={{"meshes/compress": false, "animation/fps": {FPS}, "animation/optimizer/enabled": false}}
"""


def document_of(glb: Path) -> tuple[dict[str, Any], bytes]:
    data = glb.read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    return json.loads(data[20:end]), data[end + 8 :]


@functools.cache
def seen_by_blender() -> dict[str, Any]:
    bake = game_bake()
    files = [bake.export(name, *options) for name, options in LAYOUTS.items()]
    files.append(bake.export("vat.exr", "--vat-size", 45))  # an odd width parts a sample's two texels
    arguments = [bake.folder, FPS, len(bake.frames), *(file.name for file in files)]
    script = ["--python-exit-code", 1, "-P", HERE / "blender_games.py", "--", *arguments]
    run("env", f"PATH={os.defpath}", "blender", "-b", "--factory-startup", *script)
    return json.loads((bake.folder / "blender.json").read_text())


def import_into_godot(project: Path, names: list[str], environment: dict[str, str]) -> str:
    """Returns the log. The editor does not quit when it has no screen, so it is stopped once it has done."""
    with (project / "log").open("w") as log:
        editor = subprocess.Popen(["godot3-server", "--path", project, "-e"], stdout=log, stderr=log, env=environment)
        deadline = time.monotonic() + 120
        while len(list(project.glob(".import/*.md5"))) < len(names) and time.monotonic() < deadline:
            time.sleep(0.2)
        editor.kill()
        editor.wait()
    return (project / "log").read_text()


def vat_corners(glb: Path) -> tuple[dict[str, Any], list[list[float]]]:
    """The extras of the mesh's node, and the position, the normal and the track of each triangle's corners."""
    document, data = document_of(glb)

    def rows(index: int, layout: str) -> list[tuple[Any, ...]]:
        view = document["bufferViews"][document["accessors"][index]["bufferView"]]
        return list(struct.iter_unpack(layout, data[view["byteOffset"] :][: view["byteLength"]]))

    (node,) = (node for node in document["nodes"] if "extras" in node)
    layouts = {"POSITION": "<3f", "NORMAL": "<3f", f"TEXCOORD_{node['extras']['uv_set']}": "<2f"}
    corners = []
    for primitive in document["meshes"][node["mesh"]]["primitives"]:
        columns = [rows(primitive["attributes"][name], layout) for name, layout in layouts.items()]
        corners += [[n for column in columns for n in column[i]] for (i,) in rows(primitive["indices"], "<I")]
    return node["extras"], corners


def facing(triangle: list[Point], normal: Point) -> float:
    a, b, c = (Gf.Vec3d(*corner) for corner in triangle)
    return Gf.Dot(Gf.Cross(b - a, c - a).GetNormalized(), Gf.Vec3d(*normal))


class GamesTest(unittest.TestCase):
    def test_the_validator_finds_nothing(self) -> None:
        bake = game_bake()
        for options in (
            [],
            SKIN,
            [*SKIN, "--gltf-bones", 4, "--reduce-keys", 1, "--loop", 0.2],
            [*SKIN, "--frames", 5],
        ):
            self.assertEqual(gltf_findings(bake.export("v.glb", *options)), [])
        self.assertEqual(gltf_findings(bake.export("v.exr").with_suffix(".exr.glb")), [])

    def test_blender_plays_every_layout(self) -> None:
        for name in LAYOUTS:
            self.assertLess(game_bake().worst_gap(seen_by_blender()[name]), POSE_LIMIT, name)

    def test_godot_plays_every_layout(self) -> None:
        bake = game_bake()
        project = bake.folder / "godot"
        project.mkdir()
        (project / "project.godot").write_text(GODOT_PROJECT)
        for name, options in LAYOUTS.items():
            bake.export(f"godot/{name}", *options)
        environment = {"PATH": os.defpath, "HOME": str(bake.folder), "LANG": "en_US.UTF-8"}
        log = import_into_godot(project, list(LAYOUTS), environment)
        self.assertNotRegex(log, "gltf|basis")
        (project / "play.json").write_text(
            json.dumps({"files": list(LAYOUTS), "fps": FPS, "samples": len(bake.frames)})
        )
        shutil.copy(HERE / "godot_games.gd", project)
        command = ["godot3-server", "--path", str(project), "-s", "godot_games.gd"]
        subprocess.run(command, env=environment, capture_output=True, timeout=120, check=True)
        for name, samples in json.loads((project / "seen.json").read_text()).items():
            self.assertLess(bake.worst_gap(samples), POSE_LIMIT, name)

    def test_the_shader_plays_the_texture_in_chromium(self) -> None:
        bake, texture = game_bake(), seen_by_blender()["vat.exr"]
        extras, corners = vat_corners(bake.folder / "vat.exr.glb")
        count = len(bake.frames)
        self.assertEqual((extras["samples"], extras["samples_per_second"], texture["size"][0]), (count, FPS, 45))
        task = {"shader": (HERE.parents[1] / "shaders/vat.glsl").read_text(), "samples": count, "vertices": corners}
        (bake.folder / "task.json").write_text(
            json.dumps({**task, **texture, "times": [*range(count), 1.5, count + 3]})
        )
        played = json.loads(run("node", HERE / "play_vat.cjs", shutil.which("chromium"), bake.folder / "task.json"))
        *positions, between, beyond = (in_threes(numbers)[::2] for numbers in played)
        self.assertLess(bake.worst_gap(positions), POSE_LIMIT)
        self.assertEqual(beyond, positions[-1])
        for point in visible([point for sample in positions for point in sample]):
            self.assertTrue(all(a <= b <= c for a, b, c in zip(extras["low"], point, extras["high"], strict=True)))

        # The first crate is the first track. Its middle goes straight from sample to sample.
        def middle(points: list[Point]) -> Point:
            own = [point for point, corner in zip(points, corners, strict=True) if corner[6:] == [0, 0]]
            return [(min(axis) + max(axis)) / 2 for axis in zip(*own, strict=True)]

        halfway = [(a + b) / 2 for a, b in zip(middle(positions[1]), middle(positions[2]), strict=True)]
        self.assertLess(math.dist(middle(between), halfway), POSE_LIMIT)

        # A box's normals are its faces' own, and the flag's lean from those by a little.
        for sample in (3, count - 1):
            faces = zip(
                *map(in_threes, (positions[sample], in_threes(played[sample])[1::2], positions[0])), strict=True
            )
            for triangle, normals, first in faces:
                is_flag = first[0][2] < -1.5
                if visible(triangle):
                    self.assertGreater(min(facing(triangle, n) for n in normals), 0 if is_flag else 0.9999)

    def test_usd_draws_debris_as_instances(self) -> None:
        bake = game_bake()
        stage = checked_stage(bake.export("debris.usda"))
        instancer = UsdGeom.PointInstancer(stage.GetPrimAtPath("/kiln/particles/grit"))
        shapes = [
            stage.GetAttributeAtPath(f"{path}.points").Get() for path in instancer.GetPrototypesRel().GetTargets()
        ]
        for sample, frame in enumerate(bake.frames[1:], 1):
            now, (grit,) = frame["frame"], frame["particles"]
            self.assertEqual(list(instancer.GetIdsAttr().Get(now)), grit["ids"])
            places = instancer.ComputeInstanceTransformsAtTime(now, now)
            choices = instancer.GetProtoIndicesAttr().Get(now)
            points = [at.Transform(Gf.Vec3d(p)) for at, i in zip(places, choices, strict=True) for p in shapes[i]]
            # OpenUSD takes the orientations in half floats if the first sample has none.
            self.assertLess(gap(points, bake.grains(sample)), 1e-3 * max(grit["widths"]))
            turns = [n for turn in instancer.GetOrientationsfAttr().Get(now) for n in (*turn.imaginary, turn.real)]
            self.assertLess(math.dist(turns, grit["rotations"]), 1e-6)
            extent = Gf.Range3d(*map(Gf.Vec3d, instancer.GetExtentAttr().Get(now)))
            self.assertTrue(all(map(extent.Contains, points)))

        # Motion blur turns each grain on towards its next sample.
        ids = [list(instancer.GetIdsAttr().Get(frame)) for frame in (5, 6)]
        turned, later = (
            instancer.ComputeInstanceTransformsAtTime(5.9999, 5),
            instancer.ComputeInstanceTransformsAtTime(6, 6),
        )
        for grain in set(ids[0]) & set(ids[1]):
            a, b = (at[i.index(grain)].TransformDir((1, 2, 3)) for at, i in zip((turned, later), ids, strict=True))
            self.assertLess(math.dist(a.GetNormalized(), b.GetNormalized()), 1e-3)

    def test_the_preview_draws_debris(self) -> None:
        bake = game_bake()
        seen = json.loads(
            run("node", HERE / "drive_preview.cjs", shutil.which("chromium"), bake.export("a.html"), "crate0")
        )
        self.assertEqual((seen["errors"], seen["glError"]), ([], 0))
        (shown,), (grit,) = seen["debris"], bake.frames[-1]["particles"]
        self.assertEqual(shown["shapes"], grit["shapes"])
        for i, rotation in enumerate(shown["rotations"]):
            self.assertLess(math.dist(rotation, grit["rotations"][4 * i :][:4]), 0.004)
            self.assertAlmostEqual(shown["widths"][i], grit["widths"][i], delta=0.5)
