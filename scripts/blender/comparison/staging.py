"""Builds rigid body scenes in Blender, and plays them."""

from collections.abc import Iterable, Sequence
from typing import Any

import bmesh
import bpy
from bpy.types import Mesh, Object, Scene
from mathutils import Matrix

Triple = Sequence[float]


def new_scene(frames: int) -> Scene:
    """Empties the file. The scene has Blender's defaults: 24 frames a second, from frame 1."""
    data = bpy.data
    old = bpy.context.scene
    bpy.context.window.scene = scene = data.scenes.new("Shot")
    data.scenes.remove(old)
    data.batch_remove([*data.objects, *data.meshes, *data.actions, *data.collections])
    scene.name = "Shot"
    bpy.ops.rigidbody.world_add()
    world = scene.rigidbody_world
    world.collection = data.collections.new("RigidBodyWorld")
    world.constraints = data.collections.new("RigidBodyConstraints")
    scene.frame_end = world.point_cache.frame_end = frames
    return scene


def assign(target: Any, **values: Any) -> None:
    for name, value in values.items():
        setattr(target, name, value)


def mesh_of(form: str, size: Triple, offset: Triple = (0, 0, 0)) -> Mesh:
    maker = bmesh.new()
    if form == "SPHERE":
        bmesh.ops.create_uvsphere(maker, u_segments=24, v_segments=12, radius=0.5)
    elif form in ("CYLINDER", "CAPSULE", "CONE"):
        bmesh.ops.create_cone(maker, cap_ends=True, segments=24, radius1=0.5, radius2=0.5 * (form != "CONE"), depth=1)
    elif form == "PLANE":
        bmesh.ops.create_grid(maker, x_segments=1, y_segments=1, size=0.5)
    else:
        bmesh.ops.create_cube(maker, size=1)
    maker.transform(Matrix.LocRotScale(offset, None, size))
    mesh = bpy.data.meshes.new(form)
    maker.to_mesh(mesh)
    maker.free()
    return mesh


def add_object(name: str, location: Triple, mesh: Mesh | None = None) -> Object:
    obj = bpy.data.objects.new(name, mesh)
    obj.location = location
    bpy.context.scene.collection.objects.link(obj)
    return obj


def add_body(name: str, location: Triple, shape: str = "BOX", size: Triple = (1, 1, 1), **settings: Any) -> Object:
    """It is undamped unless the settings say otherwise."""
    obj = add_object(name, location, mesh_of(shape, size))
    bpy.context.scene.rigidbody_world.collection.objects.link(obj)
    assign(obj.rigid_body, **{"collision_shape": shape, "linear_damping": 0, "angular_damping": 0} | settings)
    return obj


def add_constraint(kind: str, first: Object, second: Object, location: Triple, **settings: Any) -> Object:
    obj = add_object(f"{second.name} {kind.lower()}", location)
    bpy.context.scene.rigidbody_world.constraints.objects.link(obj)
    assign(obj.rigid_body_constraint, type=kind, object1=first, object2=second, **settings)
    return obj


def play(objects: Iterable[Object]) -> dict[str, list[Matrix]]:
    """Each object's world matrix on each frame: simulated by Blender, or from the keyframes of a bake."""
    scene = bpy.context.scene
    tracks: dict[Object, list[Matrix]] = {obj: [] for obj in objects}
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        for obj, track in tracks.items():
            track.append(obj.matrix_world.copy())
    scene.frame_set(scene.frame_start)
    return {obj.name: track for obj, track in tracks.items()}
