"""A fractured object comes back as pieces that look as it did, and they come off again."""

import math
import random
import tempfile
from pathlib import Path

import bmesh
import bpy
from kiln_blender.bake import bake, restore
from kiln_blender.messages import BakeError
from mathutils import Vector, interpolate
from mathutils.bvhtree import BVHTree
from staging import add_body, add_constraint, assign, mesh_of, new_scene, play
from support import BakeTest, add_cloth, add_empty, add_field, add_floor, animate, bake_now, play_points, reopen
from test_round_trip import everything


def add_brittle(name, location, size=(1, 1, 1), **settings):
    obj = add_body(name, location, size=size)
    assign(obj.kiln_fracture, **{"enabled": True, "pieces": 8} | settings)
    return obj


def pieces_of(name):
    return list(bpy.data.collections[f"{name} pieces"].objects)


def volume(obj):
    maker = bmesh.new()
    maker.from_mesh(obj.data)
    maker.transform(obj.matrix_world)
    assert all(edge.is_manifold for edge in maker.edges), f"{obj.name} is not closed"
    return maker.calc_volume(signed=True)


def spread(objects):
    """The most that the distance between two of them changes."""
    tracks = list(play(objects).values())
    return max(
        abs((a[-1].translation - b[-1].translation).length - (a[0].translation - b[0].translation).length)
        for a in tracks
        for b in tracks
    )


class Look(BakeTest):
    def check(self, make, scale, animated=False):
        """Each triangle has UVs and a material of its own, so a face that takes them from another shows."""
        new_scene(4).unit_settings.scale_length = 0.5
        bpy.context.scene.gravity.z = -19.62
        make()
        whole = bpy.context.object
        bpy.ops.rigidbody.object_add()
        assign(whole, name="whole", location=(3, 1, 2), rotation_euler=(0.3, 0.5, 1), scale=scale)
        if animated:
            animate(whole, "location", {1: (3, 1, 2), 3: (4, 1, 2)})
            animate(whole, "rigid_body.kinematic", {1: True, 3: False})
        mesh, chance = whole.data, random.Random(1)
        for name in ("red", "blue"):
            mesh.materials.append(bpy.data.materials.new(name))
        whole.material_slots[1].link = "OBJECT"
        whole.material_slots[1].material = bpy.data.materials.new("own")
        mesh.uv_layers.new(name="second").active_render = True
        for face in mesh.polygons:
            face.material_index = chance.randrange(2)
        for uvs in mesh.uv_layers:
            uvs.data.foreach_set("uv", [chance.random() for _ in range(2 * len(mesh.loops))])
        inner = bpy.data.materials.new("inner")
        assign(whole.kiln_fracture, enabled=True, pieces=7, inner_material=inner)
        bpy.context.scene.frame_set(1)
        mesh.calc_loop_triangles()
        points = [whole.matrix_world @ vertex.co for vertex in mesh.vertices]
        tree = BVHTree.FromPolygons(points, [face.vertices[:] for face in mesh.loop_triangles])
        expected_volume = abs(volume(whole))

        self.assertEqual(bake_now("draft").notes, [])
        mesh.calc_loop_triangles()
        pieces, outer_area = pieces_of("whole"), 0
        self.assertAlmostEqual(sum(map(volume, pieces)) / expected_volume, 1, places=4)
        for piece in pieces:
            self.assertTrue(piece.data.uv_layers["second"].active_render)
            for face in (face for face in piece.data.polygons if face.area > 1e-4):
                centre = piece.matrix_world @ face.center
                _, _, index, depth = tree.find_nearest(centre)
                material = piece.data.materials[face.material_index]
                self.assertEqual(material == inner, depth > 1e-5)
                if material == inner:
                    continue
                outer_area += face.area
                source = mesh.loop_triangles[index]
                self.assertEqual(material, whole.material_slots[source.material_index].material)
                shares = interpolate.poly_3d_calc([points[vertex] for vertex in source.vertices], centre)
                for uvs in mesh.uv_layers:
                    corners = zip(source.loops, shares, strict=True)
                    expected = sum((uvs.data[loop].uv * share for loop, share in corners), Vector((0, 0)))
                    own = piece.data.uv_layers[uvs.name].data
                    actual = sum((own[loop].uv for loop in face.loop_indices), Vector((0, 0))) / 3
                    self.assertLess((expected - actual).length, 1e-3)
                    self.assertTrue(all(-1e-3 < x < 1.001 for loop in face.loop_indices for x in own[loop].uv))
        self.assertGreater(outer_area, 5)

    def test_a_mirrored_box(self):
        self.check(lambda: bpy.ops.mesh.primitive_cube_add(), (1, -0.5, 2))

    def test_a_ring_that_is_thrown(self):
        self.check(lambda: bpy.ops.mesh.primitive_torus_add(major_segments=10, minor_segments=6), (1, 1, 2), True)

    def test_smooth_shading_colours_modifiers_and_generated_coordinates(self):
        new_scene(3)
        ball = add_brittle("ball", (0, 0, 0), pieces=4)
        ball.data = mesh_of("SPHERE", (2, 2, 2))
        ball.data.polygons.foreach_set("use_smooth", [True] * len(ball.data.polygons))
        colours = ball.data.color_attributes.new("paint", "FLOAT_COLOR", "POINT")
        for vertex, item in zip(ball.data.vertices, colours.data, strict=True):
            item.color = (vertex.co.z + 1, 0, 0, 1)
        ball.modifiers.new("finer", "SUBSURF").subdivision_type = "SIMPLE"
        self.assert_noted(bake_now("draft"), "ball", "mesh of the viewport")
        self.assertGreater(sum(len(piece.data.polygons) for piece in pieces_of("ball")), 2000)
        for piece in pieces_of("ball"):
            mesh = piece.data
            mesh.calc_normals_split()
            self.assertLess((piece.matrix_world @ mesh.texspace_location).length, 1e-5)
            for face in (face for face in mesh.polygons if face.area > 1e-4):
                for loop in (mesh.loops[index] for index in face.loop_indices):
                    point = piece.matrix_world @ mesh.vertices[loop.vertex_index].co
                    red, green = mesh.color_attributes["paint"].data[loop.index].color[:2]
                    if green:
                        self.assertLess(loop.normal.angle(face.normal), 0.02)
                    else:
                        self.assertAlmostEqual(red, point.z + 1, places=3)
                        self.assertLess(loop.normal.angle(point), 0.2)


class Motion(BakeTest):
    def test_glue_holds_until_a_blow_whatever_the_mass(self):
        new_scene(30)
        add_floor()
        resting, dropped = add_brittle("resting", (0, 0, 0.5)), add_brittle("dropped", (5, 0, 3.5))
        add_brittle("strong", (10, 0, 3.5), glue_strength=1e4)
        add_brittle("heavy", (15, 0, 3.5)).rigid_body.mass = 2400
        add_brittle("loose", (20, 0, 1), size=(0.4, 0.4, 2), glue_strength=0)
        self.assertEqual(bake_now("draft").summary, "baked 40 pieces, frames 1 to 30")
        for name in ("resting", "strong"):
            self.assertLess(spread(pieces_of(name)), 1e-4, name)
        for name in ("dropped", "heavy", "loose"):
            self.assertGreater(spread(pieces_of(name)), 0.05, name)
        self.assertTrue(resting.hide_render and dropped.hide_viewport)

    def test_glue_strength_counts_weights(self):
        new_scene(12).unit_settings.scale_length = 0.1
        ceiling = add_body("ceiling", (0, 0, 0.5), size=(20, 20, 1), type="PASSIVE")
        for x, strength in ((0, 2), (4, 0.5)):
            add_brittle(f"{strength}", (x, 0, -2), size=(0.5, 0.5, 4), glue_strength=strength, glue_to=ceiling)
        bake_now("draft")
        columns = [play(pieces_of(name)).values() for name in ("2", "0.5")]
        falls = [max(track[0].translation.z - track[-1].translation.z for track in tracks) for tracks in columns]
        self.assertLess(falls[0], 1e-5)
        self.assertGreater(falls[1], 0.5)

    def test_the_seed_chooses_the_cracks(self):
        new_scene(2)
        box, volumes = add_brittle("box", (0, 0, 0)), []
        for box.kiln_fracture.seed in (0, 1, 0):
            bake_now("draft")
            volumes.append([volume(piece) for piece in pieces_of("box")])
        self.assertEqual(volumes[0], volumes[2])
        self.assertNotEqual(volumes[0], volumes[1])

    def test_pieces_take_fields_and_hold_up_cloth(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        new_scene(20)
        add_floor()
        add_brittle("table", (0, 0, 0.5), size=(2, 2, 1)).modifiers.new("Collision", "COLLISION")
        cloth = add_cloth(location=(0, 0, 1.1))
        for _ in range(2):
            self.assertEqual(bake_now("draft", folder / "shot.blend").notes, [])
            self.assertAlmostEqual(play_points(cloth)[-1][40].z, 1.03, delta=0.01)

    def test_a_field_pushes_the_whole_as_it_does_in_blender(self):
        new_scene(20).use_gravity = False
        add_field("WIND", strength=100)
        add_field("FORCE", (0, 0, -30), strength=50)
        box = add_brittle("box", (0, 0, 0))
        box.rigid_body.mass = 2
        expected = play([box])["box"][-1].translation.z
        bake_now("draft")
        tracks = play(pieces_of("box"))
        actual = sum(volume(piece) * tracks[piece.name][-1].translation.z for piece in pieces_of("box"))
        self.assertAlmostEqual(actual, expected, delta=0.03)


class RoundTrip(BakeTest):
    def setUp(self):
        self.scene = new_scene(8)
        self.floor = add_floor()
        self.box = add_brittle('a "vase" 壺 *', (0, 0, 1), pieces=4)
        add_body(f"{self.box.name}_0", (4, 0, 1))

    def test_bake_twice_save_and_restore(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        before = everything()
        bake_now("draft")
        once = everything()
        bake_now("draft")
        self.assertEqual(once, everything())
        self.assertEqual(restore(reopen(folder / "baked.blend")).notes, [])
        self.assertEqual(before, everything())

    def test_a_cancelled_bake_changes_nothing(self):
        bake_now("draft")
        before = everything()
        job = bake(self.scene, quality="draft")
        next(progress for progress in job if progress.text.endswith("3 so far"))
        job.close()
        self.assertEqual(before, everything())

    def test_the_users_work_on_pieces_is_kept(self):
        self.box.kiln_fracture.pieces = 6
        bake_now("draft")
        modelled, keyed, parent, painted, *_ = pieces = pieces_of(self.box.name)
        modelled.data.vertices[0].co.x += 0.1
        keyed.animation_data.action.fcurves[0].keyframe_points[0].co.y += 1
        lamp = add_empty("lamp", parent=parent)
        painted.data.materials[0] = bpy.data.materials.new("paint")
        outcome = restore(self.scene)
        self.assertEqual(set(bpy.data.collections[f"{self.box.name} pieces kept"].objects), set(pieces[:4]))
        for piece in pieces[:4]:
            self.assert_noted(outcome, piece.name, "kept")
        self.assertEqual(lamp.parent, parent)
        self.assertFalse(self.box.hide_viewport or self.box.hide_render)

    def test_a_piece_is_active_in_the_place_of_the_whole(self):
        objects = bpy.context.view_layer.objects
        objects.active = self.box
        for _ in range(2):
            bake_now("draft")
            self.assertIn(objects.active, pieces_of(self.box.name))
        restore(self.scene)
        self.assertEqual(objects.active, self.box)

    def test_pieces_stay_if_the_whole_was_deleted(self):
        bake_now("draft")
        pieces = pieces_of(self.box.name)
        expected = play(pieces)
        bpy.data.objects.remove(self.box)
        bake_now("draft")
        self.assertEqual(expected, play(pieces))
        self.assertFalse(any(piece.hide_render for piece in pieces))

    def test_notes_and_errors_name_the_object(self):
        self.floor.kiln_fracture.enabled = True
        add_constraint("FIXED", self.floor, self.box, (0, 0, 0)).name = "bolt"
        add_empty("label", parent=self.box)
        outcome = bake_now("draft")
        for name, words in (("floor", "not fractured"), ("bolt", "Glue To"), (self.box.name, "children")):
            self.assert_noted(outcome, name, words)
        self.box.kiln_fracture.glue_to = add_empty("nothing")
        before = everything()
        with self.assertRaisesRegex(BakeError, "vase.*Glue To must be another rigid body"):
            bake_now()
        self.assertEqual(before, everything())
        assign(self.box, data=mesh_of("PLANE", (1, 1, 1)), rotation_euler=(math.pi / 3, 0, 0))
        with self.assertRaisesRegex(BakeError, "vase.*no inside"):
            bake_now()
