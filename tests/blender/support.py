import unittest

import bmesh
import bpy
from kiln_blender.bake import bake, finish
from mathutils import Matrix
from staging import add_body, add_object, assign, mesh_of, play


def bake_now(quality="film", blend=None):
    return finish(bake(bpy.context.scene, quality=quality, threads=1, blend=blend))


def animate(obj, path, keys, interpolation="LINEAR"):
    """keys: {frame: value}"""
    owner, _, name = path.rpartition(".")
    bpy.context.preferences.edit.keyframe_new_interpolation_type = interpolation
    for frame, value in keys.items():
        setattr(obj.path_resolve(owner) if owner else obj, name, value)
        obj.keyframe_insert(path, frame=frame)


def add_floor(**settings):
    return add_body("floor", (0, 0, -0.5), size=(200, 200, 1), type="PASSIVE", **settings)


def add_field(kind, location=(0, 0, 0), **settings):
    bpy.ops.object.effector_add(type=kind, location=location)
    assign(bpy.context.object.field, **settings)
    return bpy.context.object


def add_empty(name, location=(0, 0, 0), **settings):
    obj = add_object(name, location)
    assign(obj, **settings)
    return obj


def distance(first, second):
    """The most that any entry of two matrices differs."""
    return max(abs(a - b) for row, other in zip(first, second, strict=True) for a, b in zip(row, other, strict=True))


class BakeTest(unittest.TestCase):
    def assert_tracks_match(self, expected, actual, tolerance):
        for name, track in expected.items():
            with self.subTest(name):
                worst = max(distance(a, b) for a, b in zip(track, actual[name], strict=True))
                self.assertLess(worst, tolerance, f"it should end\n{track[-1]}\nand ends\n{actual[name][-1]}")

    def assert_like_blender(self, moving, still=(), tolerance=0.03):
        """Blender's own simulation is the judge of what a setting means."""
        expected = play([*moving, *still])
        for obj in moving:
            track = expected[obj.name]
            self.assertGreater(max(distance(track[0], m) for m in track), 4 * tolerance, f"{obj.name} proves nothing")
        outcome = bake_now()
        self.assert_tracks_match(expected, play([*moving, *still]), tolerance)
        return outcome

    def assert_noted(self, outcome, name, words):
        self.assertTrue(any(f'"{name}"' in line and words in line for line in outcome.notes), (words, outcome.notes))


def add_collection(name, parent, *objects):
    collection = bpy.data.collections.new(name)
    parent.children.link(collection)
    for obj in objects:
        for old in obj.users_collection:
            old.objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def add_cloth(name="cloth", location=(0, 0, 0), cells=(8, 8), size=(1, 1), pinned=None, **settings):
    """A level grid. pinned: the weight of a vertex, from its place in the mesh."""
    maker, mesh = bmesh.new(), bpy.data.meshes.new(name)
    maker.loops.layers.uv.new("UVMap")
    scale = Matrix.Diagonal((*size, 1, 1))
    bmesh.ops.create_grid(maker, x_segments=cells[0], y_segments=cells[1], size=0.5, matrix=scale, calc_uvs=True)
    maker.to_mesh(mesh)
    obj = add_object(name, location, mesh)
    assign(obj.modifiers.new("Cloth", "CLOTH").settings, **settings)
    if pinned:
        group = obj.vertex_groups.new(name="pins")
        for vertex in mesh.vertices:
            group.add([vertex.index], float(pinned(vertex.co)), "REPLACE")
        obj.modifiers["Cloth"].settings.vertex_group_mass = group.name
    return obj


def add_collider(name, location, shape="BOX", size=(1, 1, 1), **settings):
    obj = add_object(name, location, mesh_of(shape, size))
    obj.modifiers.new("Collision", "COLLISION")
    assign(obj.collision, **settings)
    return obj


def play_points(obj):
    """Its vertices in the world, on each frame."""
    scene, frames = bpy.context.scene, []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        frames.append([obj.matrix_world @ vertex.co for vertex in mesh.vertices])
    scene.frame_set(scene.frame_start)
    return frames


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene
