"""UsdPhysics stages bake as they say, and OpenUSD's own parser takes those that kiln writes."""

import csv
import json
import math
import unittest

from pxr import Gf, Usd, UsdGeom, UsdPhysics
from usd_scenery import Job, ops, prim

GRAVITY = 981  # cm/s^2


def schemas(*names):
    whole = [name if name[-3:] == "API" or ":" in name else f"Physics{name}API" for name in names]
    return f"prepend apiSchemas = {json.dumps(whole)}"


def solid(kind, name, *body, more=()):
    return prim(kind, name, *body, metadata=schemas("RigidBody", "Collision", *more))


def floor(*body):
    return prim("Plane", "floor", *body, metadata=schemas("Collision", "MaterialBindingAPI"))


class Bake:
    def __init__(self, job, file, seconds, *options):
        self.result = job.kiln("bake", file, "-o", "out.csv", "--duration", seconds, *options)
        assert self.result.returncode == 0, self.result.stderr
        with (job.folder / "out.csv").open() as rows:
            self.last = {row["body"]: row for row in csv.DictReader(rows)}

    def vector(self, body, prefix="p"):
        return Gf.Vec3d(*(float(self.last[body][prefix + axis]) for axis in "xyz"))


class StagesWithPhysics(unittest.TestCase):
    def bake(self, seconds, *prims, metadata=""):
        job = Job()
        return Bake(job, job.stage("shot.usda", *prims, metadata=metadata), seconds)

    def assert_near(self, found, right, limit):
        self.assertLessEqual((found - Gf.Vec3d(*right)).GetLength(), limit, found)

    def test_every_simple_shape_rests_at_its_own_height(self):
        shapes = {
            "Cube": ("double size = 20", 10),
            "Sphere": ("double radius = 7", 7),
            "Cylinder": ("double radius = 9\ndouble height = 8", 4),
            "Cone": ("double radius = 9\ndouble height = 12", 6),
            "Capsule": ('double radius = 3\ndouble height = 30\nuniform token axis = "X"', 3),
            "Cylinder_1": ("double radiusBottom = 6\ndouble radiusTop = 9\ndouble height = 10", 5),
        }
        prims = [solid(kind, kind, size, ops(translate=(100 * i, 0, 15)))
                 for i, (kind, (size, _)) in enumerate(shapes.items())]
        shot = self.bake(1, floor(), *prims)
        for i, (kind, (_, height)) in enumerate(shapes.items()):
            self.assert_near(shot.vector(f"/Set/{kind}"), (100 * i, 0, height), 1e-3)

    def test_a_bound_material_gives_friction_and_density(self):
        values = "float physics:dynamicFriction = 0.25\nfloat physics:density = 0.002"
        bound = "rel material:binding:physics = </Set/wood>"
        box = solid("Cube", "box", "double size = 10", "vector3f physics:velocity = (200, 0, 0)", bound,
                    ops(translate=(0, 0, 5)), more=["MaterialBindingAPI"])
        job = Job()
        wood = prim("Material", "wood", values, metadata=schemas("Material"))
        stage = job.stage("shot.usda", wood, floor(bound), box)
        self.assert_near(Bake(job, stage, 2).vector("/Set/box"), (200**2 / (2 * 0.25 * GRAVITY), 0, 5), 1e-2)
        bodies = json.loads(job.kiln("check", stage, "--json").stdout)["bodies"]
        self.assertAlmostEqual(bodies[0]["mass"], 2)

    def test_an_angular_drive_is_in_degrees(self):
        arm = solid("Sphere", "arm", "float physics:mass = 0.5", ops(translate=(40, 0, 0)), more=["Mass"])
        joint = """rel physics:body1 = </Set/arm>
            uniform token physics:axis = "Y"
            point3f physics:localPos1 = (-40, 0, 0)
            float drive:angular:physics:stiffness = 2000
            float drive:angular:physics:damping = 400
            float drive:angular:physics:targetPosition = -30"""
        hinge = prim("PhysicsRevoluteJoint", "hinge", joint, metadata=schemas("PhysicsDriveAPI:angular"))
        shot = self.bake(4, arm, hinge,
                         metadata="kilogramsPerUnit = 10")
        x, _, z = shot.vector("/Set/arm")
        self.assertAlmostEqual(2000 * (30 - math.degrees(math.atan2(z, x))), 0.5 * GRAVITY * x, delta=40)

    def test_a_spherical_joint_swings_to_its_cone_toward_the_next_axis(self):
        joint = """rel physics:body1 = </Set/bob>
            uniform token physics:axis = "Y"
            point3f physics:localPos1 = (0, -50, 0)
            float physics:coneAngle0Limit = 20
            float physics:coneAngle1Limit = 60"""
        bob = solid("Sphere", "bob", ops(translate=(0, 50, 0)))
        shot = self.bake(2, bob, prim("PhysicsSphericalJoint", "hip", joint))
        angle = math.radians(20)
        self.assert_near(shot.vector("/Set/bob"), (0, 50 * math.cos(angle), -50 * math.sin(angle)), 1e-2)

    def test_groups_and_filtered_pairs_pass(self):
        group = "rel collection:colliders:includes = [</Set/a>, </Set/b>]\nrel physics:filteredGroups = </Set/ghosts>"
        shot = self.bake(
            1,
            floor(),
            solid("Cube", "a", ops(translate=(0, 0, 1))),
            solid("Cube", "b", ops(translate=(0, 0, 4))),
            solid("Cube", "c", ops(translate=(9, 0, 1))),
            solid("Cube", "d", ops(translate=(9, 0, 4)), "rel physics:filteredPairs = </Set/c>",
                  more=["FilteredPairs"]),
            solid("Cube", "e", ops(translate=(0, 0, 7))),
            prim("PhysicsCollisionGroup", "ghosts", group),
        )
        for name, height in {"a": 1, "b": 1, "c": 1, "d": 1, "e": 3}.items():
            self.assertAlmostEqual(shot.vector(f"/Set/{name}")[2], height, delta=1e-3, msg=name)

    def test_what_is_left_out_is_named_by_prim(self):
        box = solid("Cube", "box", "float physxRigidBody:maxLinearVelocity = 3", more=["PhysicsDeformableBodyAPI"])
        warnings = self.bake(0, box).result.stderr
        self.assertIn("/Set/box: its PhysicsDeformableBodyAPI is left out", warnings)
        self.assertIn("/Set/box: settings under physxRigidBody: are left out", warnings)

    def test_a_joint_to_a_missing_prim_is_refused(self):
        job = Job()
        weld = prim("PhysicsFixedJoint", "weld", "rel physics:body1 = </Set/gone>")
        stage = job.stage("shot.usda", solid("Cube", "box"), weld)
        result = job.kiln("bake", stage, "-o", "out.csv")
        self.assertEqual(result.returncode, 2)
        self.assertIn("shot.usda: prim /Set/weld: its physics:body1 is /Set/gone", result.stderr)

    def test_a_layer_of_a_settled_stage_starts_asleep(self):
        job = Job()
        box = solid("Cube", "box", "vector3f physics:velocity = (9, 0, 0)", ops(translate=(0, 0, 30)))
        job.stage("shot.usda", floor(), box)
        result = job.kiln("settle", "shot.usda", "-o", "rest.usda", "--usd-layout", "overrides")
        self.assertEqual(result.returncode, 0, result.stderr)
        both = '#usda 1.0\n(\nmetersPerUnit = 0.01\nupAxis = "Z"\nsubLayers = [@rest.usda@, @shot.usda@]\n)\n'
        (job.folder / "both.usda").write_text(both)
        shot = Bake(job, "both.usda", 0)
        self.assertEqual(shot.last["/Set/box"]["asleep"], "1")
        self.assertAlmostEqual(shot.vector("/Set/box")[2], 1, delta=1e-3)


class SettledStages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.job = Job()
        bodies = [
            {"name": "ground", "type": "static", "shape": {"type": "plane"}},
            {"name": "crate", "shape": {"type": "box", "size": [0.4, 0.2, 0.3]}, "position": [0, 0.3, 0],
             "material": "wood"},
            {"name": "pail", "shape": {"type": "cone", "radius": 0.08, "top_radius": 0.1, "height": 0.2},
             "position": [0, 0.6, 0]},
            {"name": "ghost", "shape": {"type": "cylinder", "radius": 0.05, "height": 0.1}, "position": [0, 0.9, 0],
             "groups": "ghost", "collides_with": "floor"},
            {"name": "rock",
             "shape": {"type": "hull", "points": [[0, 0, 0], [0.3, 0, 0], [0, 0, 0.3], [0.1, 0.2, 0.1]]},
             "position": [2, 0.1, 0]},
            {"name": "lid", "shape": {"type": "box", "size": [0.4, 0.02, 0.4]}, "position": [4.2, 1, 0]},
        ]
        bodies[0]["groups"] = ["default", "floor"]
        hinge = {"type": "hinge", "name": "hinge", "a": "lid", "anchor": [4, 1, 0], "axis": [0, 0, 1],
                 "limits": [-25, 80]}
        scene = cls.job.scene(*bodies, joints=[hinge], time={"duration": 20})
        result = cls.job.kiln("settle", scene, "-o", "rest.usdc", "-o", "rest.json", "--usd-layout", "physics")
        assert result.returncode == 0, result.stderr
        cls.stage = Usd.Stage.Open(str(cls.job.folder / "rest.usdc"))
        cls.names = ["crate", "ghost", "lid", "pail", "rock"]

    def test_openusd_parses_the_bodies_asleep(self):
        found = UsdPhysics.LoadUsdPhysicsFromRange(self.stage, ["/"])
        paths, bodies = found[UsdPhysics.ObjectType.RigidBody]
        self.assertEqual(sorted(path.name for path in paths), self.names)
        self.assertTrue(all(body.isValid and body.startsAsleep and len(body.collisions) == 1 for body in bodies))
        (hinge,) = found[UsdPhysics.ObjectType.RevoluteJoint][1]
        self.assertEqual((hinge.limit.lower, hinge.limit.upper), (-25, 80))
        crate = UsdPhysics.MassAPI(self.stage.GetPrimAtPath("/kiln/bodies/crate"))
        self.assertAlmostEqual(crate.GetMassAttr().Get(), 600 * 0.4 * 0.2 * 0.3, delta=1e-5)

    def test_it_stays_at_rest_when_it_is_woken(self):
        shot = Bake(self.job, "rest.usdc", 1, "--set", "sleep.enabled=false")
        self.assertNotIn("warning", shot.result.stderr)
        for name in self.names:
            stored = UsdGeom.Xformable(self.stage.GetPrimAtPath(f"/kiln/bodies/{name}")).GetLocalTransformation()
            self.assertLess((shot.vector(f"/kiln/bodies/{name}") - stored.ExtractTranslation()).GetLength(), 1e-5, name)
        self.assertAlmostEqual(shot.vector("/kiln/bodies/ghost")[1], 0.05, delta=1e-5)
        self.assertAlmostEqual(shot.vector("/kiln/bodies/lid")[1], 1 - 0.2 * math.sin(math.radians(25)), delta=1e-5)

    def test_a_bake_has_no_such_layout(self):
        result = self.job.kiln("bake", "scene.json", "-o", "moving.usda", "--usd-layout", "physics")
        self.assertEqual(result.returncode, 2)
        self.assertIn("for kiln settle", result.stderr)
