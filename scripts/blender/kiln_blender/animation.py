"""Actions and their curves, with or without the slots that Blender 4.4 gave them."""

import zlib
from array import array
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import ID, FCurve, Object

HAS_SLOTS = bpy.app.version >= (4, 4, 0)
MOTION_PATHS = ("location", "rotation_", "scale", "delta_", "rigid_body.")


def curves_of(user: Any) -> Any:
    """The curves that animation data or an NLA strip plays from its action."""
    if user is None or user.action is None:
        return []
    if not HAS_SLOTS:
        return user.action.fcurves
    strips = [strip for layer in user.action.layers for strip in layer.strips]
    bag = strips[0].channelbag(user.action_slot) if strips and user.action_slot else None
    return bag.fcurves if bag else []


def new_curve(obj: Object, path: str, index: int) -> FCurve:
    action = obj.animation_data.action
    if HAS_SLOTS:
        return action.fcurve_ensure_for_datablock(obj, path, index=index)
    curve = action.fcurves.new(path, index=index, action_group="kiln")  # The user's own groups may be muted.
    curve.group.mute = False
    return curve


def animated_paths(owner: ID) -> set[str]:
    data = owner.animation_data
    if data is None:
        return set()
    strips = [strip for track in data.nla_tracks for strip in track.strips]
    for strip in strips:  # The list grows by what meta strips hold.
        strips.extend(strip.strips)
    curves = [*data.drivers, *(curve for user in (data, *strips) for curve in curves_of(user))]
    return {curve.data_path for curve in curves}


def solo_track(data: Any) -> Any:
    """The NLA track that plays alone, if one does. It silences the active action too."""
    return next((track for track in data.nla_tracks if track.is_solo), None) if data and data.use_nla else None


def blends_other_curves(data: Any) -> bool:
    """Whether the active action is mixed into the NLA, and has curves that are not the body's motion."""
    if not data or not data.use_nla or not data.nla_tracks or solo_track(data):
        return False
    others = any(not curve.data_path.startswith(MOTION_PATHS) for curve in curves_of(data))
    return others and (data.action_blend_type != "REPLACE" or data.action_influence < 1)


def checksum_of_keys(obj: Object) -> str:
    checksum = 0
    for curve in curves_of(obj.animation_data):
        points = array("f", bytes(8 * len(curve.keyframe_points)))
        curve.keyframe_points.foreach_get("co", points)
        checksum = zlib.crc32(f"{curve.data_path} {len(curve.modifiers)}".encode() + points.tobytes(), checksum)
    return f"{checksum:08x}"


def changing(values: Sequence[object]) -> list[int]:
    """The indices that linear interpolation needs: all but those inside a run of equal values."""
    last = len(values) - 1
    return [i for i, value in enumerate(values) if i in (0, last) or value != values[i - 1] or value != values[i + 1]]
