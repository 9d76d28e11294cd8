"""Cloth moves as in Blender's own simulation, plays on the user's object, and comes off again."""

import math
import shutil
import tempfile
from pathlib import Path

import bpy
from kiln_blender.bake import bake, restore
from kiln_blender.messages import BakeError
from mathutils import Vector
from staging import add_body, assign, new_scene, play
from support import (
    BakeTest,
    add_cloth,
    add_collection,
    add_collider,
    add_empty,
    add_field,
    animate,
    bake_now,
    play_points,
    reopen,
)
from test_round_trip import everything


def top(point):
    return point.y > 0.49


def mean(points):
    return sum(points, Vector()) / len(points)


def gap(first, second):
    return max((p - q).length for a, b in zip(first, second, strict=True) for p, q in zip(a, b, strict=True))


def add_first(obj, kind, **settings):
    modifier = obj.modifiers.new(kind.title(), kind)
    assign(modifier, **settings)
    with bpy.context.temp_override(object=obj):
        bpy.ops.object.modifier_move_to_index(modifier=modifier.name, index=0)
    return modifier


class ClothTest(BakeTest):
    quality = "draft"

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.scene = new_scene(30)

    def bake(self):
        return bake_now(self.quality, self.folder / "shot.blend")

    def both(self, cloth):
        """Blender's points, and kiln's."""
        expected = play_points(cloth)
        outcome = self.bake()
        self.assertEqual(outcome.notes + outcome.warnings, [])
        return expected, play_points(cloth)

    def assert_moves_alike(self, cloth, share):
        """The mean of its points, on the last frame."""
        expected, actual = (mean(frames[-1]) - mean(frames[0]) for frames in self.both(cloth))
        self.assertGreater(expected.length, 1e-3)
        self.assertLess((actual - expected).length, share * expected.length, (expected, actual))


class Settings(ClothTest):
    def test_clock_gravity_mass_and_air(self):
        self.scene.render.fps = 60
        self.scene.unit_settings.scale_length = 0.1
        cloth = add_cloth(time_scale=0.7, air_damping=3, mass=0.5)
        cloth.modifiers["Cloth"].settings.effector_weights.gravity = 0.6
        cloth.modifiers["Cloth"].point_cache.frame_start = 5
        assign(cloth, rotation_euler=(0.3, 0.2, 1), scale=(2, -1, 1))
        self.assertLess(gap(*self.both(cloth)), 0.01)

    def test_stretch(self):
        cloth = add_cloth(pinned=top, mass=3, air_damping=150)
        cloth.rotation_euler.x = math.pi / 2
        self.assert_moves_alike(cloth, 0.1)

    def test_bending(self):
        self.scene.gravity, self.scene.frame_end = (0, 0, -0.3), 60
        settings = {"bending_stiffness": 30, "bending_damping": 0, "mass": 0.03, "air_damping": 1, "quality": 80}
        self.assert_moves_alike(add_cloth(cells=(16, 16), pinned=lambda point: point.y > 0.24, **settings), 0.25)

    def test_soft_pins(self):
        self.assert_moves_alike(add_cloth(pinned=lambda point: 0.3, air_damping=10, pin_stiffness=0.5), 0.05)

    def test_pressure(self):
        self.scene.use_gravity = False
        bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3)
        ball = bpy.context.object
        settings = ball.modifiers.new("Cloth", "CLOTH").settings
        assign(settings, use_pressure=True, uniform_pressure_force=0.5, pressure_factor=50, air_damping=10)
        expected, actual = self.both(ball)
        self.assertGreater(expected[-1][0].length, 1.05)
        self.assertLess(gap(expected, actual), 0.01)

    def test_fields(self):
        for kind, settings in (("WIND", {}), ("WIND", {"wind_factor": 0.4}), ("FORCE", {}), ("HARMONIC", {})):
            with self.subTest(kind, **settings):
                new_scene(20).use_gravity = False
                add_field(kind, (0, -3, -3), strength=50, **settings).rotation_euler.x = 0.7
                add_field("WIND", strength=40)
                add_field("WIND", strength=900).hide_viewport = True
                self.assert_moves_alike(add_cloth(), 0.1)

    def test_wind_along_the_cloth_does_not_move_it(self):
        self.scene.use_gravity = False
        add_field("WIND", strength=200).rotation_euler.x = math.pi / 2
        self.assertLess(gap(*self.both(add_cloth())), 0.005)

    def test_wind_lifts_a_hanging_cloth(self):
        self.scene.frame_end = 90
        cloth = add_cloth(cells=(12, 12), pinned=top, air_damping=4)
        cloth.rotation_euler.x = add_field("WIND", strength=1000).rotation_euler.x = math.pi / 2
        self.assert_moves_alike(cloth, 0.1)

    def test_drag(self):
        add_field("DRAG", linear_drag=0, quadratic_drag=2)
        self.assert_moves_alike(add_cloth(size=(8, 8), air_damping=0), 0.05)

    def test_friction_and_distance(self):
        self.scene.gravity = (4, 0, -9)
        add_collider("floor", (0, 0, -0.54), size=(19, 19, 1), cloth_friction=20)
        expected, actual = self.both(add_cloth())
        self.assertLess(gap(expected, actual), 0.03)
        self.assertAlmostEqual(mean(expected[-1]).z, mean(actual[-1]).z, delta=0.004)

    def test_which_objects_collide(self):
        def shelf(height, **settings):
            return add_collider("shelf", (0, 0, height), size=(3, 3, 0.05), **settings)

        for chosen in (False, True):
            with self.subTest(collision_collection=chosen):
                root = new_scene(30).collection
                shelf(-0.1, use=False)
                shelf(-0.2).modifiers[0].show_viewport = False
                add_collection("hidden", root, shelf(-0.3)).hide_viewport = True
                shelf(-0.4).hide_render = True
                cloth, low = add_cloth(), add_collection("low", root, shelf(-0.7))
                cloth.modifiers["Cloth"].collision_settings.collection = low if chosen else None
                expected, actual = (mean(frames[-1]).z for frames in self.both(cloth))
                self.assertAlmostEqual(expected, -0.645 if chosen else -0.345, delta=0.02)
                self.assertAlmostEqual(actual, expected, delta=0.02)

    def test_colliders_that_move_or_deform_lift_it(self):
        lift, swell = (add_collider(name, (x, 0, -0.6), size=(2, 2, 1)) for name, x in (("lift", 0), ("swell", 4)))
        animate(lift, "location", {1: (0, 0, -0.6), 30: (0, 0, -0.1)})
        add_first(swell, "DISPLACE", direction="Z")
        animate(swell, 'modifiers["Displace"].strength', {1: 0, 30: 1})
        swell.modifiers.new("after", "ARRAY").relative_offset_displace = (0, 0, 1)
        cloths = [add_cloth(location=(x, 0, 0)) for x in (0, 4)]
        self.assertEqual(self.bake().summary, "baked 2 cloths, frames 1 to 30")
        for cloth in cloths:
            self.assertAlmostEqual(mean(play_points(cloth)[-1]).z, 0.43, delta=0.01)

    def test_pins_follow_a_parent_and_an_armature(self):
        self.quality = "film"
        bpy.ops.object.armature_add()
        rig = bpy.context.object
        animate(rig, 'pose.bones["Bone"].rotation_quaternion', {1: (1, 0, 0, 0), 30: (0.9, 0, 0.4, 0)})
        for boned in (False, True):
            cloth = add_cloth(pinned=top, air_damping=5)
            cloth.parent = add_empty("hand")
            animate(cloth.parent, "location", {1: (0, 0, 0), 30: (1, 0, 1)})
            if boned:
                cloth.vertex_groups.new(name="Bone").add(range(76, 81), 1, "REPLACE")  # The rail folds in the middle.
                add_first(cloth, "ARMATURE", object=rig)
            expected, actual = self.both(cloth)
            self.assertLess(gap(*([points[72:] for points in frames] for frames in (expected, actual))), 1e-3)
            self.assertLess((mean(expected[-1]) - mean(actual[-1])).length, 0.1)

    def test_it_hangs_from_and_lands_on_what_kiln_baked(self):
        self.quality = "film"
        self.scene.frame_end = 45
        self.scene.rigidbody_world.point_cache.frame_end = 45
        add_body("floor", (0, 0, -0.5), size=(20, 20, 1), type="PASSIVE")
        crate = add_body("crate", (0, 0, 1.2), size=(2, 2, 2))
        crate.modifiers.new("Collision", "COLLISION")
        under, over = add_cloth("under", (0, 0, 2.4)), add_cloth("over", (0, 0, 2.7), size=(0.8, 0.8))
        under.modifiers.new("Collision", "COLLISION")
        tail = add_cloth("tail", (0, -2, 1), pinned=top)
        tail.parent = crate
        self.assertEqual(self.bake().notes, [])
        self.assertAlmostEqual(mean(play_points(under)[-1]).z, 2.03, delta=0.01)
        self.assertAlmostEqual(mean(play_points(over)[-1]).z, 2.06, delta=0.015)
        for points, matrix in zip(play_points(tail), play([crate])["crate"], strict=True):
            self.assertLess((points[76] - matrix @ Vector((0, -1.5, 1))).length, 1e-3)

    def test_what_is_not_carried_over_is_named(self):
        self.scene.frame_end = 3
        cloth = add_cloth(use_sewing_springs=True, shrink_min=0.1, use_pressure=True, use_internal_springs=True)
        cloth.data.vertices.add(1)
        animate(cloth, 'modifiers["Cloth"].settings.air_damping', {1: 1, 3: 2})
        add_cloth("hidden").hide_viewport = True
        add_collider("speck", (0, 0, -1)).scale = (0, 0, 0)
        add_field("TURBULENCE").name = "swirl"
        outcome = self.bake()
        for words in ("Sewing", "Shrinking", "not closed", "Internal Springs", "loose", "animation of Air"):
            self.assert_noted(outcome, "cloth", words)
        self.assert_noted(outcome, "hidden", "left to Blender")
        self.assert_noted(outcome, "speck", "no area")
        self.assert_noted(outcome, "swirl", "Turbulence")
        self.assertEqual(len(play_points(cloth)[-1]), 82)


class RoundTrip(ClothTest):
    def setUp(self):
        super().setUp()
        self.scene.frame_end = 10
        self.cloth = add_cloth('../"flag" 旗 *', cells=(4, 4), pinned=top)
        add_first(self.cloth, "SUBSURF", levels=1, render_levels=1, subdivision_type="SIMPLE")
        self.cloth.modifiers.new("Solidify", "SOLIDIFY")
        add_body("box", (5, 0, 0))

    def test_it_survives_a_move_of_its_folder_and_is_restored(self):
        (self.folder / "here").mkdir()
        name, scene = self.cloth.name, reopen(self.folder / "here/shot.blend")
        before = everything()
        bake_now("draft")
        baked, once = play_points(scene.objects[name]), everything()
        self.assertLess(mean(baked[-1]).z, -0.1)
        kinds = [modifier.type for modifier in scene.objects[name].modifiers]
        self.assertEqual(kinds, ["SUBSURF", "CLOTH", "MESH_CACHE", "SOLIDIFY"])
        bake_now("draft")
        self.assertEqual(once, everything())
        self.assertEqual(len(list((self.folder / "here/shot_kiln").iterdir())), 1)
        bpy.ops.wm.save_mainfile()
        shutil.move(self.folder / "here", self.folder / "there")
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "there/shot.blend"))
        self.assertEqual(baked, play_points(bpy.data.objects[name]))
        bpy.data.objects[name].modifiers[2].name = "renamed"
        self.assertEqual(restore(bpy.context.scene).notes, [])
        self.assertEqual(before, everything())

    def test_blenders_own_bake_survives(self):
        bpy.ops.ptcache.bake_all()
        expected = play_points(self.cloth)
        self.bake()
        self.assertNotEqual(expected, play_points(self.cloth))
        restore(self.scene)
        self.assertTrue(self.cloth.modifiers["Cloth"].point_cache.is_baked)
        self.assertEqual(expected, play_points(self.cloth))

    def test_a_cancelled_bake_changes_nothing(self):
        add_cloth("second", (3, 0, 0))
        self.bake()
        before = everything()
        for stage in ("reading second, frame 5", "simulating second", "loading second"):
            job = bake(self.scene, quality="draft", blend=self.folder / "shot.blend")
            next(progress for progress in job if progress.text.startswith(stage))
            job.close()
            self.assertEqual(before, everything(), stage)

    def test_it_can_be_left_to_blender(self):
        self.bake()
        self.scene.kiln_cloth = False
        self.assertEqual(self.bake().summary, "baked 1 body, frames 1 to 30")
        self.assertEqual([modifier.show_viewport for modifier in self.cloth.modifiers], [True] * 3)

    def test_errors_say_what_to_do_and_change_nothing(self):
        def refused(pattern, blend=self.folder / "shot.blend"):
            before = everything()
            with self.assertRaisesRegex(BakeError, pattern):
                bake_now("draft", blend)
            self.assertEqual(before, everything())

        refused("cannot store the cloth in .*no", self.folder / "no/shot.blend")
        self.cloth.modifiers[0].render_levels = 2
        refused('flag.*"Subsurf" gives renders other vertices')
        self.cloth.modifiers.remove(self.cloth.modifiers[0])
        self.cloth.data.vertices[6].co = (0.1, 0.1, 0.2)
        self.cloth.data.vertices[7].co = (0.1, 0.2, -0.2)
        self.cloth.modifiers["Cloth"].collision_settings.use_self_collision = True
        refused("flag.*passes through itself.*turn Self Collisions off")
        self.cloth.scale = (0, 0, 0)
        refused("flag.*has no area")
        bpy.ops.wm.read_homefile(use_empty=True)
        add_cloth()
        refused('"cloth".*save the file first', None)
