"""OpenUSD, the Khronos validator and Chromium read an observer's view of every kind of object."""

import functools
import json
import os
import shutil
import unittest

import point_bakes
import test_characters
from bakes import HERE, gltf_findings, run
from point_bakes import farthest, in_threes
from pxr import Usd, UsdGeom, UsdShade, UsdSkel
from textured_bake import textured_bake

SHIP = "ship </script>"
BOX = {"type": "box", "size": [1, 1, 1]}


def with_ship(scene, start, end):
    keys = [{"time": 0, "position": start}, {"time": 1, "position": end}]
    ship = {"name": SHIP, "type": "kinematic", "shape": {"type": "sphere", "radius": 0.01}, "keys": keys}
    return scene | {"bodies": [*scene["bodies"], ship]}


@functools.cache
def views():
    """The paths of their files, without an extension."""
    folder = textured_bake().folder / "sources"
    points = point_bakes.scene(25, "m", "y")
    chips = {"name": "chips", "debris": {"shapes": [BOX]}, "position": [0, 1, -1], "count": 9, "speed": 1}
    points["particles"].append(chips)
    paths = []
    for name, scene in (("points", points), ("textured", json.loads((folder / "scene.json").read_text()))):
        source = folder / f"{name}.scene.json"
        source.write_text(json.dumps(with_ship(scene, [0, 2, 12], [0, 2, -8])))
        outputs = [word for end in ("json", "usda", "usdc", "glb", "html") for word in ("-o", folder / f"{name}.{end}")]
        run(os.environ["KILN"], "bake", source, "--observer", SHIP, "--light-speed", 40, *outputs)
        paths.append(folder / name)
    return paths


def meshes_by_name(stage):
    return {prim.GetDisplayName(): UsdGeom.PointBased(prim) for prim in stage.Traverse() if UsdGeom.PointBased(prim)}


class ObserverTest(unittest.TestCase):
    def test_usd_has_the_points_and_colours_of_the_json(self):
        for path in (view.with_suffix(end) for view in views() for end in (".usda", ".usdc")):
            run("usdchecker", "--strict", path)
            stage = Usd.Stage.Open(str(path))
            prims = meshes_by_name(stage)
            for frame in json.loads(path.with_suffix(".json").read_text())["frames"][::4]:
                time = frame["frame"]
                self.assertEqual(stage.GetDefaultPrim().GetAttribute("kiln:worldTime").Get(time), frame["world_time"])
                self.assertEqual(set(prims), {mesh["name"] for mesh in frame["meshes"]})
                for mesh in frame["meshes"]:
                    prim = prims[mesh["name"]]
                    self.assertLess(farthest(prim.GetPointsAttr().Get(time), in_threes(mesh["points"])), 1e-3)
                    self.assertLess(farthest(prim.GetDisplayColorAttr().Get(time), in_threes(mesh["colours"])), 1e-5)

    def test_textures_are_kept(self):
        stage = Usd.Stage.Open(str(views()[1].with_suffix(".usda")))
        textured = set()
        for name, mesh in meshes_by_name(stage).items():
            material, _ = UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()
            if material.GetPrim().GetChild("diffuseColor_texture"):
                textured.add(name.split("_")[0])
                uvs = UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st").Get()
                self.assertEqual(len(uvs), len(mesh.GetPointsAttr().Get(1)))
        self.assertEqual(textured, {"crate", "broken", "sheet"})

    def test_the_validator_finds_nothing(self):
        for view in views():
            self.assertEqual(gltf_findings(view.with_suffix(".glb")), [])

    def test_with_fast_light_a_skin_is_where_openusd_puts_it(self):
        skinned = Usd.Stage.Open(str(test_characters.export("skinned.usda")))
        root = skinned.GetPrimAtPath("/kiln/characters/rig")
        self.assertTrue(UsdSkel.BakeSkinning(UsdSkel.Root(root)))
        options = ["--observer", "ground", "--light-speed", "1e12", "--edge-angle", "60"]
        seen = Usd.Stage.Open(str(test_characters.export("seen.usda", *options)))
        for frame in (5, 40):
            points = test_characters.world_points(Usd.PrimRange(seen.GetPrimAtPath("/kiln/characters")), frame)
            for point in test_characters.world_points(Usd.PrimRange(root), frame)[::23]:
                self.assertLess(min((point - other).GetLength() for other in points), 1e-2)  # cm

    def test_the_page_plays_and_shows_both_clocks(self):
        for view in views():
            last = json.loads(view.with_suffix(".json").read_text())["frames"][-1]
            seen = json.loads(
                run("node", HERE / "drive_observer.cjs", shutil.which("chromium"), view.with_suffix(".html"))
            )
            self.assertEqual((seen["errors"], seen["pictures"]), ([], 3))
            clocks = [f"{last[clock]:.2f} s" for clock in ("time", "world_time")]
            self.assertEqual(seen["last"], [str(last["frame"]), *clocks, "0.500 c"])
            self.assertIn(SHIP, seen["summary"])
