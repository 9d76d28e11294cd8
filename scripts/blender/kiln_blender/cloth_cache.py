"""A Mesh Cache modifier that plays a bake in the place of an object's Cloth modifier."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Modifier, Object, Scene

from .modifiers import around, modifier_of

PROPERTY = "kiln_cloth_original"
NAME = "kiln cloth"
SWITCHES = ("show_viewport", "show_render")


def has_cloth_on(obj: Object) -> bool:
    """In the user's own set-up."""
    cloth = modifier_of(obj, "CLOTH")
    return bool(obj.type == "MESH" and cloth and (cloth.show_viewport or PROPERTY in obj))


def hindrance(obj: Object) -> str:
    """Why its cloth is left to Blender, if it is."""
    if obj.library or obj.override_library:
        return "it is linked or overridden; make it local"
    return "it is also a rigid body" if obj.rigid_body else ""


def is_for_kiln(scene: Scene, obj: Object) -> bool:
    return bool(scene.kiln_cloth and has_cloth_on(obj) and not hindrance(obj))


def add_player(obj: Object, file: Path, first_frame: int) -> Modifier:
    index = len(around(modifier_of(obj, "CLOTH"))[0]) + 1
    active = obj.modifiers.active
    player = obj.modifiers.new(NAME, "MESH_CACHE")
    player.cache_format = "PC2"
    player.filepath = str(file)
    player.frame_start = first_frame
    player.show_expanded = player.show_viewport = False  # At the foot of the stack it would not fit the mesh.
    with bpy.context.temp_override(object=obj):
        bpy.ops.object.modifier_move_to_index(modifier=player.name, index=index)
    player.show_viewport, obj.modifiers.active = True, active
    return player


def put_on(obj: Object, file: Path, first_frame: int) -> None:
    cloth, player = modifier_of(obj, "CLOTH"), add_player(obj, file, first_frame)
    if bpy.data.filepath and file.anchor == Path(bpy.data.filepath).anchor:
        player.filepath = bpy.path.relpath(str(file))
    obj[PROPERTY] = {"player": player.name, "file": file.name, "show_render": cloth.show_render}
    player.show_render = cloth.show_render
    cloth.show_viewport = cloth.show_render = False


def players_of(obj: Object) -> list[Any]:
    """The bake's modifier, known by its name or its file, since the user may change either."""
    record = obj.get(PROPERTY)
    caches = [modifier for modifier in obj.modifiers if modifier.type == "MESH_CACHE"] if record else []
    return [m for m in caches if m.name == record["player"] or bpy.path.basename(m.filepath) == record["file"]]


def take_off(obj: Object) -> None:
    for player in players_of(obj):
        obj.modifiers.remove(player)
    if cloth := modifier_of(obj, "CLOTH"):
        cloth.show_viewport, cloth.show_render = True, bool(obj[PROPERTY]["show_render"])
    del obj[PROPERTY]
