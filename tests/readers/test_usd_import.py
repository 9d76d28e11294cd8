"""kiln shows a stage as OpenUSD does."""

import itertools
import json
import math
import os
import unittest

from bakes import run
from pxr import Gf, Usd, UsdGeom, UsdShade, UsdUtils
from textured_bake import png
from usd_scenery import Job, gap, ops, prim, shown_points, skinned, wedge

LIMIT = 1e-5  # m
BETWEEN_KEYS_LIMIT = 2e-4  # m: a kinematic body follows an arc by chords, to 1.5e-4 of its size
STILL = {"import": "set.usda", "type": "static"}
PLAYED = {"import": "set.usda", "type": "kinematic", "as": "soup"}

STYLES = f"""
variantSet "style" = {{
    "low" {{ {wedge("seat")} }}
    "tall" {{ {wedge("seat", ops(scale=(1, 1, 4)))} {wedge("back", ops(translate=(0, 40, 0)))} }}
}}"""

ARM = """
def Skeleton "bones" (prepend apiSchemas = ["SkelBindingAPI"]) {
    uniform token[] joints = ["upper", "upper/lower"]
    uniform matrix4d[] bindTransforms = [((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,0,0,1)),
        ((1,0,0,0),(0,1,0,0),(0,0,1,0),(15,0,0,1))]
    uniform matrix4d[] restTransforms = [((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,0,0,1)),
        ((1,0,0,0),(0,1,0,0),(0,0,1,0),(15,0,0,1))]
    rel skel:animationSource = <wave>
    def SkelAnimation "wave" {
        uniform token[] joints = ["upper/lower"]
        float3[] translations = [(15, 0, 0)]
        half3[] scales = [(1, 1, 1)]
        quatf[] rotations.timeSamples = {0: [(1, 0, 0, 0)], 5: [(0.96, 0, 0, 0.28)], 12: [(0.8, 0, 0, 0.6)]}
        uniform token[] blendShapes = ["swell"]
        float[] blendShapeWeights.timeSamples = {0: [0], 12: [1]}
    }
}"""

SKIN = """
rel skel:skeleton = <../bones>
uniform token[] skel:joints = ["upper/lower", "upper"]
int[] primvars:skel:jointIndices = [1, 0, 0, 1, 0, 1, 1, 0] (elementSize = 2; interpolation = "vertex")
float[] primvars:skel:jointWeights = [1, 0, 1, 0, 0.25, 0.75, 1, 0] (elementSize = 2; interpolation = "vertex")
matrix4d primvars:skel:geomBindTransform = ((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,3,0,1))
uniform token[] skel:blendShapes = ["swell"]
rel skel:blendShapeTargets = <swell>
def BlendShape "swell" {
    uniform vector3f[] offsets = [(0, 0, 9)]
    uniform int[] pointIndices = [3]
}"""

PAINT = """
def Material "paint" {
    token outputs:surface.connect = </Set/paint/surface.outputs:surface>
    def Shader "surface" {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = </Set/paint/image.outputs:rgb>
        float inputs:roughness = 0.25
        token outputs:surface
    }
    def Shader "image" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @./paint.png@
        float2 inputs:st.connect = </Set/paint/uv.outputs:result>
        float3 outputs:rgb
    }
    def Shader "uv" {
        uniform token info:id = "UsdPrimvarReader_float2"
        string inputs:varname = "decal"
        float2 outputs:result
    }
}"""

PAINTED = """
uniform token orientation = "leftHanded"
color3f[] primvars:displayColor = [(0, 0.5, 1)]
texCoord2f[] primvars:st = [(0, 0), (0, 0), (0, 0), (0, 0)] (interpolation = "vertex")
texCoord2f[] primvars:decal = [(0, 0), (30, 0), (0, 20)] (interpolation = "faceVarying")
int[] primvars:decal:indices = [0, 2, 1, 0, 1, 0, 0, 0, 2, 1, 2, 0]
def GeomSubset "side" (prepend apiSchemas = ["MaterialBindingAPI"]) {
    uniform token familyName = "materialBind"
    int[] indices = [1, 3]
    rel material:binding = </Set/paint>
}"""


class UsdImportTest(unittest.TestCase):
    def setUp(self) -> None:
        self.job = Job()

    def assert_same(self, given: Usd.Stage, baked: Usd.Stage, frames: tuple = (0,), purpose: str = "render") -> None:
        for frame in frames:
            wanted = shown_points(given, given.GetStartTimeCode() + frame, purpose)
            self.assertLess(gap(wanted, shown_points(baked, frame)), BETWEEN_KEYS_LIMIT if frame else LIMIT, frame)

    def test_every_arc_and_purpose(self) -> None:
        job = self.job
        job.stage(
            "chair.usda",
            prim("Xform", "chair", STYLES, metadata='variantSets = "style"; variants = {string style = "low"}'),
        )
        points = """
            rel prototypes = [<kinds/a>, <kinds/b>]
            int[] protoIndices = [1, 0, 1]
            int64[] ids = [7, 3, 5]
            int64[] invisibleIds = [5]
            point3f[] positions = [(0, 0, 0), (100, 0, 0), (200, 0, 0)]
            quatf[] orientationsf = [(0.6, 0.8, 0, 0), (1, 0, 0, 0), (1, 0, 0, 0)]
            float3[] scales = [(1, 2, 3), (-1, 1, 1), (1, 1, 1)]"""
        kinds = prim(
            "Scope", "kinds", wedge("a", ops(rotateY=20)), prim("Xform", "b", metadata="references = @./chair.usda@")
        )
        pivoted = """
            double3 xformOp:translate:pivot = (5, 6, 7)
            float3 xformOp:rotateZXY = (10, 20, 30)
            uniform token[] xformOpOrder = ["!resetXformStack!", "xformOp:translate:pivot", "xformOp:rotateZXY",
                                            "!invert!xformOp:translate:pivot"]"""
        path = job.stage(
            "set.usda",
            ops(translate=(10, 20, 30), rotateZ=15, scale=(1, 2, 1)),
            prim(
                "Xform", "left", ops(translate=(0, 300, 0)), metadata="references = @./chair.usda@; instanceable = true"
            ),
            prim(
                "Xform", "right", ops(translate=(0, 400, 0), rotateXYZ=(5, 50, 9)), metadata="payload = @./chair.usda@"
            ),
            prim("PointInstancer", "rocks", ops(translate=(0, 0, 200)), points, kinds),
            wedge("pivoted", pivoted),
            *(
                wedge(use, f'uniform token purpose = "{use}"', ops(translateX=-90 * i))
                for i, use in enumerate(("render", "proxy", "guide"), 1)
            ),
            wedge("hidden", 'token visibility = "invisible"', ops(translate=(0, -200, 0))),
            wedge("off", metadata="active = false"),
        )
        given = Usd.Stage.Open(str(path))
        self.assert_same(given, job.bake(STILL))
        self.assert_same(given, job.bake(STILL, units="cm", up="z"))
        given.SetEditTarget(given.GetSessionLayer())
        given.GetPrimAtPath("/Set/right/chair").GetVariantSet("style").SetVariantSelection("tall")
        chosen = {**STILL, "variants": "/Set/right/chair{style=tall}", "purpose": "proxy"}
        self.assert_same(given, job.bake(chosen), purpose="proxy")
        self.assertIn("/Set/hidden: left out, as it is invisible", job.kiln("check", "scene.json").stdout)

    def test_transforms_and_points_play_from_the_start_time(self) -> None:
        low, high = ([(0, 0, 0), (30, 0, 0), (0, 20, 0), (0, 0, height)] for height in (10, 50))
        swell = f"point3f[] points.timeSamples = {{101: {low}, 107: {high}}}"
        path = self.job.stage(
            "set.usda",
            prim(
                "Xform",
                "arm",
                ops(rotateZ={101: 0, 113: 400}),
                wedge("hand", ops(translate={95: (100, 0, 0), 110: (100, 0, 90)})),
            ),
            wedge("swell", swell, ops(translate=(0, 300, 0))),
            wedge("late", 'token visibility.timeSamples = {101: "invisible", 105: "inherited", 110: "invisible"}'),
            metadata="startTimeCode = 101\nendTimeCode = 113",
        )
        self.assert_same(Usd.Stage.Open(str(path)), self.job.bake(PLAYED), (0, 3, 4, 8, 9, 12))

    def test_a_skin_with_a_blend_shape(self) -> None:
        skin = wedge("skin", SKIN, metadata='prepend apiSchemas = ["SkelBindingAPI"]')
        path = self.job.stage("set.usda", prim("SkelRoot", "arm", ops(translate=(0, 0, 100), rotateX=30), skin, ARM))
        given = skinned(Usd.Stage.Open(str(path)))
        self.assertEqual(gap(shown_points(given, 0), shown_points(given, 12)), math.inf)
        self.assert_same(given, self.job.bake(PLAYED), (0, 5, 12))

    def test_implicit_shapes_have_their_bounds_and_volumes(self) -> None:
        shapes = {
            "Cube": ("double size = 20", 8000),
            "Sphere": ("double radius = 10", 4000 * math.pi / 3),
            "Cylinder": ('double radius = 10; double height = 50; uniform token axis = "X"', 5000 * math.pi),
            "Capsule": ("double radius = 10; double height = 50", 19000 * math.pi / 3),
            "Cone": ('double radius = 10; double height = 30; uniform token axis = "X"', None),
            "Cylinder_1": ('double radiusTop = 5; double radiusBottom = 9; uniform token axis = "Y"', None),
            "Plane": ('double width = 30; double length = 70; uniform token axis = "X"', None),
        }
        prims = (prim(kind, kind, text, ops(translateY=100 * i)) for i, (kind, (text, _)) in enumerate(shapes.items()))
        given = Usd.Stage.Open(str(self.job.stage("set.usda", *prims)))
        baked = self.job.bake(
            {"import": "set.usda", "material": "own"}, materials={"own": {"density": 1e4}}, units="cm", up="z"
        )
        bounds = UsdGeom.BBoxCache(0, ["default"]).ComputeWorldBound
        self.job.kiln("export", "shot.kiln", "-o", "shot.json")
        masses = {
            body["name"]: body["mass"] for body in json.loads((self.job.folder / "shot.json").read_text())["bodies"]
        }
        for kind, (_, volume) in shapes.items():
            wanted = bounds(given.GetPrimAtPath(f"/Set/{kind}")).ComputeAlignedRange()
            made = bounds(baked.GetPrimAtPath(f"/kiln/bodies/{kind}")).ComputeAlignedRange()
            self.assertTrue(Gf.IsClose(wanted.min, made.min, 1e-4) and Gf.IsClose(wanted.max, made.max, 1e-4), kind)
            if volume:
                self.assertAlmostEqual(masses[kind] / volume * 100, 1, delta=1e-4, msg=kind)
        cone = UsdGeom.Mesh(baked.GetPrimAtPath("/kiln/bodies/Cone/shape")).GetPointsAttr().Get()
        self.assertEqual(tuple(max(cone, key=lambda point: point[0])), (15, 0, 0))

    def test_uvs_and_textures_come_out_of_a_package(self) -> None:
        image = png([[(200, 30, 40)]])
        (self.job.folder / "paint.png").write_bytes(image)
        path = self.job.stage("set.usda", PAINT, wedge("prop", PAINTED))
        self.assertTrue(UsdUtils.CreateNewUsdzPackage(str(path), str(self.job.folder / "set.usdz")))
        for name in ("set.usda", "set.usdz"):
            baked = self.job.bake({"import": name, "type": "static"}, units="cm", up="z")
            (self.job.folder / "paint.png").unlink(missing_ok=True)
            mesh = UsdGeom.Mesh(baked.GetPrimAtPath("/kiln/bodies/prop/shape"))
            points, corners = mesh.GetPointsAttr().Get(), list(mesh.GetFaceVertexIndicesAttr().Get())
            self.assertEqual(corners[:3], [0, 1, 2])
            uvs = UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st1").ComputeFlattened()
            self.assertEqual([tuple(uv) for uv in uvs], [tuple(points[corner])[:2] for corner in corners])
            looks = {
                tuple(subset.GetIndicesAttr().Get()): UsdShade.MaterialBindingAPI(subset).ComputeBoundMaterial()[0]
                for subset in UsdGeom.Subset.GetAllGeomSubsets(mesh)
            }
            self.assertEqual(looks[0, 2].ComputeSurfaceSource()[0].GetInput("diffuseColor").Get(), (0, 0.5, 1))
            paint = looks[1, 3].ComputeSurfaceSource()[0]
            self.assertEqual(paint.GetInput("roughness").Get(), 0.25)
            texture = UsdShade.Shader(paint.GetInput("diffuseColor").GetConnectedSource()[0])
            with open(texture.GetInput("file").Get().resolvedPath, "rb") as file:
                self.assertEqual(file.read(), image)
            self.assertEqual(texture.GetInput("st").GetConnectedSource()[0].GetInput("varname").Get(), "st1")

    def test_materialx_does_not_stand_in_the_way(self) -> None:
        (self.job.folder / "look.mtlx").write_text('<materialx version="1.38"/>')
        looks = prim("Scope", "looks", metadata="references = @./look.mtlx@</MaterialX>")
        self.job.stage("set.usda", looks, wedge("prop"))
        self.assertEqual(len(shown_points(self.job.bake(STILL), 0)), 4)
        self.assertIn("/Set/looks: this OpenUSD cannot read MaterialX", self.job.kiln("check", "scene.json").stdout)

    def test_a_change_to_a_referenced_file_makes_a_bake_stale(self) -> None:
        job = self.job
        job.stage("prop.usda", wedge("prop"))
        job.stage("set.usda", prim("Xform", "prop", metadata="references = @./prop.usda@"))
        scene, cache = job.scene(STILL), job.folder / "shot.kiln"
        times = []
        for group, height in (("old", 0), ("old", 0), ("old", 5), ("renamed", 5)):
            job.stage("prop.usda", prim("Scope", group, wedge("prop", ops(translateZ=height))))
            run(os.environ["KILN"], "bake", scene, "-o", cache, "--if-stale")
            times.append(cache.stat().st_mtime_ns)
        self.assertEqual([a == b for a, b in itertools.pairwise(times)], [True, False, False])
        self.assertIn("is an input", job.kiln("bake", scene, "-o", "prop.usda").stderr)

    def test_bad_stages_are_refused_by_cause(self) -> None:
        job = self.job
        job.stage("whole.usda", wedge("prop"))
        job.stage("lost.usda", prim("Xform", "prop", metadata="references = @./gone.usda@"), wedge("other"))
        job.stage("torn.usda", wedge("prop").replace("1, 2, 3]", "1, 2, 9]"))
        job.stage("typo.usda", "def Mesh {")
        Usd.Stage.Open(str(job.folder / "whole.usda")).Export(str(job.folder / "whole.usdc"))
        (job.folder / "short.usdc").write_bytes((job.folder / "whole.usdc").read_bytes()[:300])
        (job.folder / "out.usda").write_text("earlier")
        for entry, cause in (
            ({"import": "lost.usda"}, "gone.usda"),
            ({"import": "torn.usda"}, "torn.usda, prim /Set/prop: its faceVertexIndices"),
            ({"import": "typo.usda"}, "typo.usda:13"),
            ({"import": "short.usdc"}, "short.usdc: OpenUSD cannot read it"),
            ({"import": "whole.usda", "variants": "{style=tall}"}, "no such variant set"),
        ):
            result = job.kiln("bake", job.scene(entry), "-o", "out.usda")
            self.assertEqual(result.returncode, 2, result.stderr)
            self.assertIn(cause, result.stderr)
            self.assertEqual((job.folder / "out.usda").read_text(), "earlier")
