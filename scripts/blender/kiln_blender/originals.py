"""The set-up that a bake covers. It is kept in custom properties, so it is saved with the file."""

import json
import zlib
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
from bpy.types import ID, Action, Object, Scene
from mathutils import Matrix

from .animation import HAS_SLOTS, curves_of
from .messages import BakeError, listed
from .shot import members
from .transforms import Json

PROPERTY = "kiln_original"
VERSION = 1
PARENT_INVERSE = "matrix_parent_inverse"
CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale", PARENT_INVERSE)
FULL_PLAYBACK = {"action_blend_type": "REPLACE", "action_extrapolation": "HOLD", "action_influence": 1.0}


@dataclass
class SetUp:
    """All that a bake changes on an object."""

    action: Action | None
    settings: Json

    @staticmethod
    def of(obj: Object) -> "SetUp":
        data = obj.animation_data
        values = {path: list(getattr(obj, path)) for path in CHANNELS}
        values[PARENT_INVERSE] = [list(row) for row in obj.matrix_parent_inverse]
        settings = {
            "rotation_mode": obj.rotation_mode,
            "values": values,
            "muted_constraints": {constraint.name: constraint.mute for constraint in obj.constraints},
            "muted_drivers": [[d.data_path, d.array_index, d.mute] for d in data.drivers] if data else [],
            "playback": {key: getattr(data, key) for key in FULL_PLAYBACK} if data else None,
            "tracks": [[track.name, track.mute, track.is_solo] for track in data.nla_tracks] if data else [],
            "slot": data.action_slot.identifier if data and HAS_SLOTS and data.action_slot else None,
        }
        return SetUp(data.action if data else None, settings)

    def only(self, paths: Iterable[str]) -> "SetUp":
        """Without the values that a bake leaves alone, so that later changes to those stand."""
        values, tracks = self.settings["values"], self.settings["tracks"]
        changed = {
            "values": {path: values[path] for path in paths if path in values},
            "tracks": tracks if any(is_solo for _, _, is_solo in tracks) else [],
        }
        return SetUp(self.action, self.settings | changed)

    def put_on(self, obj: Object) -> None:
        settings = self.settings
        data = obj.animation_data_create()
        data.action = self.action
        if HAS_SLOTS and self.action and settings["slot"]:
            data.action_slot = self.action.slots.get(settings["slot"])
        for key, value in (settings["playback"] or {}).items():
            setattr(data, key, value)
        for path, index, mute in settings["muted_drivers"]:
            if driver := data.drivers.find(path, index=index):
                driver.mute = mute
        tracks = list(data.nla_tracks)
        for name, mute, is_solo in settings.get("tracks", []):
            if track := next((track for track in tracks if track.name == name), None):
                tracks.remove(track)  # Names may repeat.
                track.mute = mute
                if track.is_solo != is_solo:  # Setting it at all takes the star from the other tracks.
                    track.is_solo = is_solo
        if settings["playback"] is None and not data.drivers and not data.nla_tracks:
            obj.animation_data_clear()
        for constraint in obj.constraints:
            constraint.mute = settings["muted_constraints"].get(constraint.name, constraint.mute)
        obj.rotation_mode = settings["rotation_mode"]
        for path, value in settings["values"].items():
            setattr(obj, path, Matrix(value) if path == PARENT_INVERSE else value)


def is_baked(scene: Scene) -> bool:
    return PROPERTY in scene


def baked_objects(scene: Scene) -> list[Object]:
    rigid = members(scene.rigidbody_world.collection) if scene.rigidbody_world else []
    return [obj for obj in dict.fromkeys([*scene.objects, *rigid]) if PROPERTY in obj and not obj.library]


def check_editable(objects: Iterable[Object]) -> None:
    objects = list(objects)
    if linked := [obj.name for obj in objects if obj.library]:
        raise BakeError(f"{listed(linked)}: a linked object cannot take keyframes; make it local, or override it")
    if tweaked := [obj.name for obj in objects if obj.animation_data and obj.animation_data.use_tweak_mode]:
        raise BakeError(f"{listed(tweaked)}: an NLA strip is being tweaked; leave tweak mode first")


@contextmanager
def uncovered(scene: Scene) -> Iterator[None]:
    """For a while, the objects have their own set-up and Blender's simulation is off."""
    baked = baked_objects(scene)
    check_editable(baked)
    own = {obj: _stored(obj) for obj in baked}
    covers = {obj: SetUp.of(obj) for obj in baked}
    world = scene.rigidbody_world
    enabled = world.enabled
    try:
        world.enabled = False
        for obj, set_up in own.items():
            set_up.put_on(obj)
        yield
    finally:
        for obj, set_up in covers.items():
            set_up.put_on(obj)
        world.enabled = enabled


def commit(scene: Scene, baked: dict[Object, tuple[SetUp, SetUp]]) -> list[str]:
    """Replaces the last bake. Each object comes with its own set-up and its baked one."""
    notes = restore(scene)
    for obj, (own, cover) in baked.items():
        cover.put_on(obj)
        obj.animation_data.action.name = f"{obj.name} kiln"
        obj[PROPERTY] = {"version": VERSION, "settings": json.dumps(own.settings), "checksum": _checksum(obj)}
        if own.action:
            obj[PROPERTY]["action"] = own.action  # This counts as a user, so the action is saved.
    scene[PROPERTY] = {"version": VERSION, "world_enabled": scene.rigidbody_world.enabled}
    scene.rigidbody_world.enabled = False
    return notes


def restore(scene: Scene) -> list[str]:
    """Takes the bake off. Returns a note if some of its keyframes were edited, and so are kept."""
    baked = baked_objects(scene)
    check_editable(baked)
    own = {obj: _stored(obj) for obj in baked}
    kept, spent = [], set()
    as_baked = {obj[PROPERTY]["checksum"] for obj in baked}  # One object may have been given another's bake.
    for obj, set_up in own.items():
        action = obj.animation_data.action if obj.animation_data else None
        if action and action != set_up.action and action.name not in kept:
            if _checksum(obj) in as_baked:
                spent.add(action)
            else:
                action.use_fake_user = True
                if action.name == f"{obj.name} kiln":
                    action.name += " edited"
                kept.append(action.name)
        set_up.put_on(obj)
        del obj[PROPERTY]
    bpy.data.batch_remove([action for action in spent if action.users == 0])
    if is_baked(scene):
        if scene.rigidbody_world:
            scene.rigidbody_world.enabled = bool(_record(scene)["world_enabled"])
        del scene[PROPERTY]
    return [f"{listed(kept)}: this action was edited after the bake, so it is kept in the file"] if kept else []


def _record(owner: ID) -> Json:
    record: Json = owner[PROPERTY]
    if record.get("version") != VERSION:
        raise BakeError(f'"{owner.name}" was baked by a later version of this add-on; upgrade it')
    return record


def _stored(obj: Object) -> SetUp:
    record = _record(obj)
    return SetUp(record.get("action"), json.loads(record["settings"]))


def _checksum(obj: Object) -> str:
    checksum = 0
    for curve in curves_of(obj.animation_data):
        points = array("f", bytes(8 * len(curve.keyframe_points)))
        curve.keyframe_points.foreach_get("co", points)
        checksum = zlib.crc32(f"{curve.data_path} {len(curve.modifiers)}".encode() + points.tobytes(), checksum)
    return f"{checksum:08x}"
