"""A layer of overrides, composed over the stage that was imported, shows what the whole bake does."""

import unittest

from pxr import Sdf, Usd, UsdGeom
from test_usd_import import ARM, SKIN, STYLES
from usd_scenery import Job, gap, ops, prim, shown_points, skinned, wedge

LIMIT = 1e-5  # m
TOSSED = {"type": "dynamic", "velocity": [1, 2, 0], "angular_velocity": [3, 4, 5]}
SHARED = "references = @./prop.usda@; instanceable = true"


def instancer(name: str, prototype: str, *body: str) -> str:
    arrays = """
        rel prototypes = <kinds/only>
        int[] protoIndices = [0, 0, 0]
        int64[] ids = [7, 3, 5]
        int64[] invisibleIds = [5]
        point3f[] positions = [(0, 0, 0), (150, 0, 0), (300, 0, 0)]
        quath[] orientations = [(0, 1, 0, 0), (1, 0, 0, 0), (1, 0, 0, 0)]
        float3[] scales = [(1, 2, 3), (-1, 1, 1), (1, 1, 1)]"""
    return prim("PointInstancer", name, arrays, prim("Scope", "kinds", prototype), *body)


class UsdLayerTest(unittest.TestCase):
    def setUp(self) -> None:
        self.job = Job()

    def composed(self, whole: Usd.Stage, name: str = "motion.usda") -> Usd.Stage:
        """Fails unless it shows what the whole bake does."""
        self.layer = Sdf.Layer.FindOrOpen(str(self.job.export(name, "--usd-layout", "overrides")))
        root = Sdf.Layer.CreateAnonymous()
        root.subLayerPaths = [self.layer.identifier, str(self.job.folder / "set.usda")]
        for key in ("metersPerUnit", "upAxis", "timeCodesPerSecond"):
            root.pseudoRoot.SetInfo(key, self.layer.pseudoRoot.GetInfo(key))
        stage = Usd.Stage.Open(root)
        shown, wanted = skinned(stage), skinned(whole)
        self.assertGreater(gap(shown_points(wanted, 0), shown_points(wanted, 12)), LIMIT)
        for frame in (0, 5, 12):
            self.assertLess(gap(shown_points(shown, frame), shown_points(wanted, frame)), LIMIT, frame)
        return stage

    def test_prims_instances_and_points_move_under_any_parent(self) -> None:
        self.job.stage("prop.usda", wedge("geo", ops(translate=(1, 2, 3))))
        self.job.stage("pair.usda", wedge("a"), wedge("b", ops(translateZ=60)))
        self.job.stage(
            "set.usda",
            ops(translate=(10, 20, 30), rotateZ=15, scale=(2, 2, 2)),
            prim(
                "Xform",
                "shelf",
                ops(rotateX=10, scale=(1, 2, -1.5)),
                wedge("sheared", ops(rotateZ=40, scale=(1, 3, 1))),
            ),
            prim("Xform", "lift", ops(translate={0: (-300, 0, 0), 12: (-300, 0, 90)}), wedge("rider")),
            prim("Xform", "one", ops(translateY=300), metadata=SHARED),
            prim("Xform", "idle", ops(translateY=450), metadata=SHARED),
            prim("Xform", "pair", ops(translateY=600), metadata=SHARED.replace("prop", "pair")),
            wedge("carrier", ops(translateY=-300), wedge("left_behind", ops(translateY=-200))),
            prim(
                "Xform",
                "chair",
                ops(translateY=-800),
                STYLES,
                metadata='variantSets = "style"; variants = {string style = "low"}',
            ),
            instancer("rocks", wedge("only", ops(rotateY=20)), ops(translateZ=400, rotateY=10)),
            wedge("late", ops(translateZ=-400)),
        )
        rules = [
            {"match": ["/Set/idle", "left_behind"], "type": "static"},
            {"match": "chair", "join": True, **TOSSED},
            {"match": ["late", "/Set/rocks[3]"], "appear_time": 0.1, "vanish_time": 0.4, **TOSSED},
            {"match": "*", **TOSSED},
        ]
        whole = self.job.bake({"import": "set.usda", "variants": "/Set/chair{style=tall}", "rules": rules})
        for name in ("motion.usda", "motion.usdc"):
            stage = self.composed(whole, name)
            self.assertFalse(stage.GetPrimAtPath("/kiln"))
            self.assertFalse(self.layer.GetPrimAtPath("/Set/idle"))
            self.assertEqual([stage.GetPrimAtPath(f"/Set/{n}").IsInstance() for n in ("one", "pair")], [True, False])
            self.assertFalse(UsdGeom.Xformable(stage.GetPrimAtPath("/Set/one")).GetResetXformStack())
            velocity = stage.GetPrimAtPath("/Set/one").GetAttribute("kiln:velocity").Get(0)
            self.assertLess((velocity - (100, 0, 200)).GetLength(), 1e-3)

    def test_what_no_prim_can_show_is_copied(self) -> None:
        skin = wedge("skin", SKIN, metadata='prepend apiSchemas = ["SkelBindingAPI"]')
        self.job.stage(
            "set.usda",
            wedge("vase"),
            prim("SkelRoot", "arm", ops(translateY=-300), skin, ARM),
            instancer("pairs", prim("Xform", "only", wedge("a"), wedge("b", ops(translateY=60))), ops(translateZ=400)),
            instancer("squashed", wedge("only"), ops(translateZ=-400, scale=(1, 2, 1))),
        )
        rules = [{"match": "vase", "fracture": {"pieces": 4}}, {"match": "skin", "as": "soup"}]
        ball = {"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "position": [9, 0, 0]}
        flag = {"name": "flag", "type": "cloth", "size": [1, 1], "resolution": 2, "position": [-9, 0, 0]}
        stage = self.composed(self.job.bake({"import": "set.usda", "rules": rules}, ball, deformables=[flag]))
        self.assertEqual(UsdGeom.Imageable(stage.GetPrimAtPath("/Set/vase")).ComputeVisibility(), "invisible")
        self.assertTrue(stage.GetPrimAtPath("/kiln/bodies/ball"))
        self.assertFalse(self.layer.GetPrimAtPath("/Set/arm"))

    def test_the_layer_stays_in_the_frame_of_a_set_that_was_placed(self) -> None:
        self.job.stage("set.usda", wedge("prop", ops(translateX=100)))
        self.job.bake({"import": "set.usda", "position": [5, 0, 0], "rotation": {"euler_xyz": [0, 90, 0]}, "scale": 2})
        layer = Usd.Stage.Open(str(self.job.export("motion.usda", "--usd-layout", "overrides")))
        layer.GetRootLayer().subLayerPaths.append(str(self.job.folder / "set.usda"))
        fall = 0.5 * 9.81 * 0.5**2 / 2
        given = shown_points(Usd.Stage.Open(str(self.job.folder / "set.usda")), 0)
        self.assertLess(gap([(x, y - fall, z) for x, y, z in given], shown_points(layer, 12)), LIMIT)

    def test_the_set_is_not_replaced_and_another_start_is_told(self) -> None:
        path = self.job.stage("set.usda", wedge("prop"), metadata="startTimeCode = 1001")
        self.job.bake({"import": "set.usda"})
        before = path.read_bytes()
        self.assertEqual(
            self.job.kiln("export", "shot.kiln", "-o", "set.usda", "--usd-layout", "overrides").returncode, 2
        )
        self.assertEqual(path.read_bytes(), before)
        result = self.job.kiln("export", "shot.kiln", "-o", "motion.usda", "--usd-layout", "overrides")
        self.assertIn("frame 0 shows frame 1001 of set.usda", result.stderr)
