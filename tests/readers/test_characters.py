"""OpenUSD skins a ragdoll, and the Khronos validator checks its glTF."""

import functools
import json
import math
import os
import unittest
from pathlib import Path

from bakes import HERE, WORK, gltf_findings, run
from pxr import Gf, Usd, UsdGeom, UsdSkel

FOLDER = Path(WORK.name) / "knight"


@functools.cache
def cache():
    run("python3", "-B", HERE.parent.parent / "scripts/make-knight", FOLDER)
    knight = {"import": "knight.gltf", "ragdoll": {"release_time": 0.5}, "rules": [{"match": "cape", "skip": True}]}
    knight |= {"position": [100, 200, 0], "rotation": {"euler_xyz": [0, 0, 30]}}
    ground = {"name": "ground", "type": "static", "shape": {"type": "plane"}}
    time = {"fps": 24, "duration": 2, "start_frame": 0}
    scene = {"kiln": 1, "units": "cm", "up": "z", "time": time, "bodies": [ground, knight]}
    (FOLDER / "fall.json").write_text(json.dumps(scene))
    run(os.environ["KILN"], "bake", FOLDER / "fall.json", "-o", FOLDER / "fall.kiln")
    return FOLDER / "fall.kiln"


def export(name, *options):
    run(os.environ["KILN"], "export", cache(), "-o", FOLDER / name, *options)
    return FOLDER / name


def world_points(prims, frame):
    meshes = [UsdGeom.Mesh(prim) for prim in prims if prim.IsA(UsdGeom.Mesh)]
    placed = [(mesh.ComputeLocalToWorldTransform(frame), mesh.GetPointsAttr().Get(frame)) for mesh in meshes]
    return [matrix.Transform(Gf.Vec3d(point)) for matrix, points in placed for point in points]


class CharacterTest(unittest.TestCase):
    def test_the_validator_finds_only_that_the_skin_is_below_its_armature(self):
        codes = {finding["code"] for finding in gltf_findings(export("fall.glb"))}
        self.assertLessEqual(codes, {"NODE_SKINNED_MESH_NON_ROOT"})

    def test_the_skin_lies_on_the_bodies(self):
        hulls = Usd.Stage.Open(str(export("hulls.usda", "--geometry", "collision")))
        bodies = [prim for prim in hulls.Traverse() if "/bodies/ground" not in str(prim.GetPath())]
        for layout in ("xforms", "instancer"):
            path = export(f"{layout}.usda", "--usd-layout", layout)
            run("usdchecker", "--strict", path)
            stage = Usd.Stage.Open(str(path))
            root = stage.GetPrimAtPath("/kiln/characters/rig")
            self.assertTrue(UsdSkel.BakeSkinning(UsdSkel.Root(root)))
            for frame in (0, 11, 24, 48):
                skin, corners = world_points(Usd.PrimRange(root), frame), world_points(bodies, frame)
                gaps = sorted(min(math.dist(corner, point) for point in skin) for corner in corners[::7])
                self.assertLess(gaps[len(gaps) // 4], 1e-3)  # these follow one bone alone
                self.assertLess(gaps[-1], 10)
            self.assertAlmostEqual(min(point[2] for point in skin), 0, delta=1)
