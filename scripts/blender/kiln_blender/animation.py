"""Actions and their curves, with or without the slots that Blender 4.4 gave them."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import ID, FCurve, Object

HAS_SLOTS = bpy.app.version >= (4, 4, 0)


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
    return action.fcurves.new(path, index=index, action_group="Object Transforms")


def animated_paths(owner: ID) -> set[str]:
    data = owner.animation_data
    if data is None:
        return set()
    strips = [strip for track in data.nla_tracks for strip in track.strips]
    curves = [*data.drivers, *(curve for user in (data, *strips) for curve in curves_of(user))]
    return {curve.data_path for curve in curves}


def changing(values: Sequence[object]) -> list[int]:
    """The indices that linear interpolation needs: all but those inside a run of equal values."""
    last = len(values) - 1
    return [i for i, value in enumerate(values) if i in (0, last) or value != values[i - 1] or value != values[i + 1]]
