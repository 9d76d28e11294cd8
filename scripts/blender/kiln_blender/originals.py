"""The set-up that a bake covers. It is kept in custom properties, so it is saved with the file."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
from bpy.types import ID, Action, Object, Scene
from mathutils import Matrix

from . import cloth_cache, pieces
from .animation import HAS_SLOTS, checksum_of_keys
from .messages import BakeError, listed
from .modifiers import modifier_of, switched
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


def baked_objects(scene: Scene, mark: str = PROPERTY) -> list[Object]:
    rigid = members(scene.rigidbody_world.collection) if scene.rigidbody_world else []
    return [obj for obj in dict.fromkeys([*scene.objects, *rigid]) if mark in obj and not obj.library]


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
    wholes = {obj: (obj.hide_viewport, obj.hide_render) for obj in baked_objects(scene, pieces.WHOLE)}
    players = [player for obj in scene.objects for player in cloth_cache.players_of(obj)]
    cloths = [modifier_of(obj, "CLOTH") for obj in scene.objects if cloth_cache.is_for_kiln(scene, obj)]
    world = scene.rigidbody_world
    enabled = world and world.enabled
    try:
        if enabled:
            world.enabled = False
        for obj, set_up in own.items():
            set_up.put_on(obj)
        for obj in wholes:
            pieces.show_whole(obj)
        with switched([*players, *cloths], on=False):
            yield
    finally:
        for obj, hidden in wholes.items():
            obj.hide_viewport, obj.hide_render = hidden
        for obj, set_up in covers.items():
            set_up.put_on(obj)
        if enabled:
            world.enabled = True


def cover(scene: Scene, baked: dict[Object, tuple[SetUp, SetUp]], stop_world: bool) -> None:
    """Puts a bake on a scene that has none. Each object comes with its own set-up and its baked one."""
    for obj, (own, new) in baked.items():
        new.put_on(obj)
        obj.animation_data.action.name = f"{obj.name} kiln"
        obj[PROPERTY] = {"version": VERSION, "settings": json.dumps(own.settings), "checksum": checksum_of_keys(obj)}
        if own.action:
            obj[PROPERTY]["action"] = own.action  # This counts as a user, so the action is saved.
    scene[PROPERTY] = {"version": VERSION}
    if stop_world:
        scene[PROPERTY]["world_enabled"] = scene.rigidbody_world.enabled
        scene.rigidbody_world.enabled = False


def restore(scene: Scene) -> list[str]:
    """Takes the bake off. Returns notes of what was edited since, and so is kept."""
    baked = baked_objects(scene)
    check_editable(baked)
    own = {obj: _stored(obj) for obj in baked}
    kept, spent = [], set()
    as_baked = {obj[PROPERTY]["checksum"] for obj in baked}  # One object may have been given another's bake.
    for obj, set_up in own.items():
        action = obj.animation_data.action if obj.animation_data else None
        if action and action != set_up.action and action.name not in kept:
            if checksum_of_keys(obj) in as_baked:
                spent.add(action)
            else:
                action.use_fake_user = True
                if action.name == f"{obj.name} kiln":
                    action.name += " edited"
                kept.append(action.name)
        set_up.put_on(obj)
        del obj[PROPERTY]
    bpy.data.batch_remove([action for action in spent if action.users == 0])
    for obj in baked_objects(scene, cloth_cache.PROPERTY):
        cloth_cache.take_off(obj)
    for obj in baked_objects(scene, pieces.WHOLE):
        pieces.show_whole(obj)
        del obj[pieces.WHOLE]
    notes = pieces.remove(scene)
    if is_baked(scene):
        if scene.rigidbody_world and "world_enabled" in _record(scene):
            scene.rigidbody_world.enabled = bool(_record(scene)["world_enabled"])
        del scene[PROPERTY]
    if kept:
        notes.append(f"{listed(kept)}: this action was edited after the bake, so it is kept in the file")
    return notes


def _record(owner: ID) -> Json:
    record: Json = owner[PROPERTY]
    if record.get("version") != VERSION:
        raise BakeError(f'"{owner.name}" was baked by a later version of this add-on; upgrade it')
    return record


def _stored(obj: Object) -> SetUp:
    record = _record(obj)
    return SetUp(record.get("action"), json.loads(record["settings"]))
