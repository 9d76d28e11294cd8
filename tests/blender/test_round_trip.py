"""The keyframes show kiln's motion on any kind of object, and the user's set-up comes back."""

import csv
import subprocess
import tempfile
from pathlib import Path

import bpy
from kiln_blender.animation import curves_of
from kiln_blender.bake import bake, finish, restore
from kiln_blender.export import export
from kiln_blender.messages import BakeError
from mathutils import Matrix, Quaternion
from staging import add_body, assign, mesh_of, new_scene, play
from support import BakeTest, add_empty, add_floor, animate, bake_now, distance


def awkward_scene():
    """Returns the bodies that tumble."""
    scene = new_scene(20)
    scene.unit_settings.scale_length = 0.5
    scene.gravity = (3, 0, -30)
    add_floor(friction=1)
    bodies = []

    def tumbler(name, **settings):
        obj = add_body(name, (0, 6 * len(bodies), 3), "CONVEX_HULL", restitution=0.3, friction=1)
        obj.data = mesh_of("BOX", (1, 0.6, 0.8), (0.3, 0.1, 0.2))
        obj.rotation_euler = (0.5, 0.7, 0.2)
        assign(obj, **settings)
        bodies.append(obj)
        return obj

    for mode in ("XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"):
        tumbler(mode, rotation_mode=mode, scale=(1.5, -0.7, 1))
    tumbler('a "crate", 箱 *\\', scale=(-1, -1, -2))
    deltas = {"delta_location": (1, 0, 0.5), "delta_scale": (1, 2, -1)}
    tumbler("-deltas", rotation_mode="YZX", delta_rotation_euler=(0.3, 0, 1), **deltas)
    tumbler("quaternion deltas", rotation_mode="QUATERNION", delta_rotation_quaternion=(0.8, 0.6, 0, 0), **deltas)
    moving = add_empty("moving", scale=(-1.1, 1.1, 1.1))
    animate(moving, "rotation_euler", {1: (0, 0, 0), 20: (1, 0, 1)})
    tumbler("under a moving parent", parent=moving, matrix_parent_inverse=Matrix.Translation((0, 0, 1)))
    tumbler("under an uneven parent", parent=add_empty("uneven", scale=(2, 1, 1.3)))
    tumbler("under a body", parent=bodies[4], location=(3, 0, 0))
    tumbler("under a body's child", parent=add_empty("between", parent=bodies[4]), location=(-3, 0, 0))
    tumbler("on a vertex", parent=bodies[0], parent_type="VERTEX", location=(5, 0, 1))
    tumbler("constrained").constraints.new("COPY_LOCATION").target = add_empty("target", (-9, 0, 3))
    tumbler("driven").driver_add("location", 0).driver.expression = "2"
    tumbler("hidden", hide_viewport=True, parent=moving)
    thrown = tumbler("thrown")
    animate(thrown, "location", {1: (9, 0, 3), 6: (10, 0, 4)})
    animate(thrown, "rigid_body.kinematic", {1: True, 6: False})
    animate(thrown, "color", {1: (1, 0, 0, 1), 20: (0, 0, 1, 1)})
    layered = tumbler("layered")
    animate(layered, "location", {1: (-5, 0, 3), 20: (-6, 0, 3)})
    layered.animation_data.nla_tracks.new().strips.new("strip", 1, layered.animation_data.action)
    assign(layered.animation_data, action=None, action_blend_type="ADD", action_influence=0.5)
    bpy.data.batch_remove([mesh for mesh in bpy.data.meshes if not mesh.users])  # A save would drop them.
    scene.frame_set(1)
    return bodies


def everything():
    """All that a bake might disturb, as plain values."""
    scene = bpy.context.scene
    state = {"scene": (scene.rigidbody_world and scene.rigidbody_world.enabled, scene.frame_current)}
    state["keys"] = sorted(scene.keys())
    for kind in ("actions", "meshes", "collections"):
        state[kind] = sorted(item.name for item in getattr(bpy.data, kind))
    for obj in bpy.data.objects:
        data = obj.animation_data
        state[obj.name] = (
            [tuple(values) for values in (obj.location, obj.scale, obj.rotation_euler, obj.rotation_quaternion)],
            (tuple(obj.rotation_axis_angle), obj.rotation_mode, obj.parent and obj.parent.name),
            [tuple(row) for row in obj.matrix_parent_inverse],
            (sorted(obj.keys()), [constraint.mute for constraint in obj.constraints]),
            data and (data.action and data.action.name, data.action_blend_type, data.action_influence),
            (obj.hide_viewport, obj.hide_render, [(m.name, m.show_viewport, m.show_render) for m in obj.modifiers]),
            data and [driver.mute for driver in data.drivers],
            [(c.data_path, c.array_index, [tuple(key.co) for key in c.keyframe_points]) for c in curves_of(data)],
        )
    return state


class RoundTrip(BakeTest):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.bodies = awkward_scene()
        self.scene = bpy.context.scene

    def kilns_motion(self):
        """From kiln's own output: each object's first matrix, moved as its body moves."""
        (self.folder / "scene.json").write_text(finish(export(self.scene, "draft")).text(), encoding="utf-8")
        subprocess.run(["kiln", "bake", "-q", "scene.json", "-o", "out.csv"], cwd=self.folder, check=True)
        poses = {}
        with open(self.folder / "out.csv", encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                place = [float(row[f"p{axis}"]) / 0.5 for axis in "xyz"]
                turn = Quaternion([float(row[f"q{axis}"]) for axis in "wxyz"])
                name = row["body"].removeprefix("'").replace("∗", "*")
                poses.setdefault(name, []).append(Matrix.LocRotScale(place, turn, None))
        return {
            obj.name: [pose @ poses[obj.name][0].inverted() @ obj.matrix_world for pose in poses[obj.name]]
            for obj in self.bodies
        }

    def test_objects_move_as_kiln_moved_them(self):
        expected = self.kilns_motion()
        kept = [(tuple(obj.scale), obj.rotation_mode, obj.parent, obj.data) for obj in self.bodies]
        bake_now("draft")
        self.assert_tracks_match(expected, play(self.bodies), 2e-4)
        self.scene.frame_set(20)
        self.assertEqual(kept, [(tuple(obj.scale), obj.rotation_mode, obj.parent, obj.data) for obj in self.bodies])
        self.assertEqual(tuple(self.scene.objects["thrown"].color), (0, 0, 1, 1))
        for obj in self.bodies[:7]:
            lowest = min((obj.matrix_world @ vertex.co).z for vertex in obj.data.vertices)
            self.assertGreater(lowest, -0.02, obj.name)
            self.assertLess(lowest, 0.2, obj.name)

    def test_rotations_do_not_jump_between_frames(self):
        new_scene(25)
        tops = []
        for i, mode in enumerate(("XYZ", "ZYX", "QUATERNION", "AXIS_ANGLE")):
            tops.append(add_body(mode, (3 * i, 0, 0), "SPHERE"))
            tops[-1].parent = add_empty("hand", (0, 3 * i, 0))
            animate(tops[-1].parent, "rotation_euler", {1: (0, 0, 0), 2: (0, 0, 0.6)})
            animate(tops[-1], "rigid_body.kinematic", {1: True, 3: False})
            tops[-1].rotation_mode = mode
        bake_now()
        tracks = play(tops)
        for frame in range(2, 25):
            bpy.context.scene.frame_set(frame, subframe=0.5)
            for top in tops:
                halfway = tracks[top.name][frame - 1].lerp(tracks[top.name][frame], 0.5)
                self.assertLess(distance(halfway, top.matrix_world), 0.02, (top.name, frame))

    def test_bake_twice_save_and_restore(self):
        self.scene.frame_set(1)
        before = everything()
        bake_now("draft")
        once = everything()
        self.scene.frame_set(13)
        bake_now("draft")
        self.assertEqual(self.scene.frame_current, 13)
        self.scene.frame_set(1)
        self.assertEqual(once, everything())
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "baked.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "baked.blend"))
        self.assertEqual(restore(bpy.context.scene).notes, [])
        self.assertEqual(before, everything())

    def test_a_cancelled_bake_changes_nothing(self):
        bake_now("draft")
        before = everything()
        for stage in ("reading frame 5", "simulating", "following parents", "writing keyframes, 15"):
            job = bake(self.scene, quality="draft")
            next(progress for progress in job if progress.text.startswith(stage))
            job.close()
            self.assertEqual(before, everything(), stage)

    def test_edited_keyframes_are_kept(self):
        bake_now("draft")
        curves_of(self.bodies[0].animation_data)[0].keyframe_points[1].co.y += 1
        self.assert_noted(restore(self.scene), "XYZ kiln edited", "kept")
        self.assertTrue(bpy.data.actions["XYZ kiln edited"].use_fake_user)

    def test_errors_say_what_to_do_and_change_nothing(self):
        before = everything()
        with self.assertRaisesRegex(BakeError, 'no program at "/no/kiln"'):
            finish(bake(self.scene, "/no/kiln"))
        self.bodies[1].rigid_body.mass = 1e35
        with self.assertRaisesRegex(BakeError, '"ZXY" mass'):
            bake_now()
        self.assertEqual(before, everything())
        new_scene(5)
        with self.assertRaisesRegex(BakeError, "no rigid bodies"):
            bake_now()
        add_floor()
        with self.assertRaisesRegex(BakeError, "no body can move"):
            bake_now()

    def test_blenders_own_bake_survives(self):
        scene = new_scene(10)
        box = add_body("box", (0, 0, 0))
        bpy.ops.ptcache.bake_all()
        expected = play([box])
        bake_now()
        self.assertAlmostEqual(play([box])["box"][-1].translation.z, -9.81 / 2 * (9 / 24) ** 2, places=5)
        restore(scene)
        self.assertTrue(scene.rigidbody_world.point_cache.is_baked)
        self.assertEqual(expected, play([box]))
