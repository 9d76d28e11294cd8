"""Puts kiln's poses on the objects."""

from collections.abc import Sequence
from itertools import groupby

import bpy
from bpy.types import ID, Action, Object, Scene
from mathutils import Matrix, Quaternion, Vector

from . import originals
from .animation import changing, curves_of, new_curve, solo_track
from .channels import Channels, channels_of
from .export import Export
from .messages import BakeError, Job, Progress, listed
from .originals import SetUp
from .program import Tracks
from .shot import ancestors

LINEAR = 1  # the number of this interpolation, for foreach_set


def objects_named(names: list[str]) -> list[Object]:
    by_name = {obj.name: obj for obj in reversed(bpy.data.objects)}  # A local object wins over a linked namesake.
    if gone := [name for name in names if name not in by_name]:
        raise BakeError(f"{listed(gone)}: renamed or deleted while kiln ran; bake again")
    objects = [by_name[name] for name in names]
    originals.check_editable(objects)
    return objects


def write_actions(
    scene: Scene, export: Export, tracks: Tracks, made: list[ID]
) -> Job[dict[Object, tuple[SetUp, SetUp]]]:
    """Returns each object's own set-up, which it still has, and its baked one. The actions are added to `made`."""
    objects = objects_named([active.name for active in export.actives.values()])
    actives = dict(zip(objects, export.actives, strict=True))
    own: dict[Object, SetUp] = {}
    baked: dict[Object, tuple[SetUp, SetUp]] = {}

    def world_matrices(obj: Object) -> list[Matrix]:
        return matrices_of(tracks[actives[obj]], export.actives[actives[obj]].stretches, export.metres)

    def depth(obj: Object) -> int:
        return sum(parent in actives for parent in ancestors(obj))

    scene.frame_set(export.frames[0])
    try:
        for obj in actives:
            own[obj] = SetUp.of(obj)
            for constraint in obj.constraints:
                constraint.mute = True
        for _, group in groupby(sorted(actives, key=depth), key=depth):  # parents first
            generation = list(group)
            carried = [obj for obj in generation if obj.parent and not _is_child_of(obj, actives)]
            spaces = yield from _parent_spaces(scene, export.frames, carried)
            for obj in generation:
                if _is_child_of(obj, actives):
                    spaces[obj] = [m @ obj.matrix_parent_inverse for m in world_matrices(obj.parent)]
                channels = channels_of(obj, _local(world_matrices(obj), spaces.pop(obj, None)))
                action = None if solo_track(obj.animation_data) else own[obj].action
                made.append(action.copy() if action else bpy.data.actions.new("kiln"))
                _write(obj, made[-1], export.frames, channels)
                baked[obj] = own[obj].only(channels), SetUp.of(obj)
                yield Progress(f"writing keyframes, {len(baked)} of {len(actives)} objects")
    finally:
        for obj, set_up in own.items():
            set_up.put_on(obj)
    return baked


def key_new_object(obj: Object, matrices: list[Matrix], export: Export, made: list[ID]) -> None:
    made.append(bpy.data.actions.new("kiln"))
    _write(obj, made[-1], export.frames, channels_of(obj, matrices))


def _is_child_of(obj: Object, parents: dict[Object, str]) -> bool:
    return bool(obj.parent in parents and obj.parent_type == "OBJECT")


def matrices_of(track: Sequence[float], stretches: list[Matrix], metres: float) -> list[Matrix]:
    matrices = []
    for index in range(len(track) // 7):
        px, py, pz, x, y, z, w = track[7 * index : 7 * index + 7]
        matrix = (Quaternion((w, x, y, z)).to_matrix() @ stretches[min(index, len(stretches) - 1)]).to_4x4()
        matrix.translation = Vector((px / metres, py / metres, pz / metres))
        matrices.append(matrix)
    return matrices


def _local(matrices: list[Matrix], spaces: list[Matrix] | None) -> list[Matrix]:
    return [space.inverted_safe() @ m for space, m in zip(spaces, matrices, strict=True)] if spaces else matrices


def _parent_spaces(scene: Scene, frames: range, children: list[Object]) -> Job[dict[Object, list[Matrix]]]:
    """Plays the scene, to see where it takes the parents that kiln does not move itself."""
    spaces: dict[Object, list[Matrix]] = {obj: [] for obj in children}
    if not children:
        return spaces
    for frame in frames:
        scene.frame_set(frame)
        for obj, matrices in spaces.items():
            if obj.parent_type == "OBJECT" and obj.parent.type != "CURVE":
                matrices.append(obj.parent.matrix_world @ obj.matrix_parent_inverse)
            else:  # on a bone, a vertex or a path
                matrices.append(obj.matrix_world @ obj.matrix_basis.inverted_safe())
        yield Progress(f"following parents, frame {frame} of {frames[-1]}")
    scene.frame_set(frames[0])
    return spaces


def _write(obj: Object, action: Action, frames: range, channels: Channels) -> None:
    data = obj.animation_data_create()
    action.use_fake_user = False
    data.action = action
    if solo := solo_track(data):  # Muting the others has the same effect, and lets the bake play.
        solo.is_solo = False
        for track in data.nla_tracks:
            track.mute = track != solo
    for key, value in originals.FULL_PLAYBACK.items():
        setattr(data, key, value)
    for driver in data.drivers:
        if driver.data_path in channels:
            driver.mute = True
    curves = curves_of(data)
    for curve in [curve for curve in curves if curve.data_path in channels]:
        curves.remove(curve)
    for path, rows in channels.items():
        for index, values in enumerate(zip(*rows, strict=True)):
            kept = changing(values)
            curve = new_curve(obj, path, index)
            curve.keyframe_points.add(len(kept))
            curve.keyframe_points.foreach_set("co", [number for i in kept for number in (frames[i], values[i])])
            curve.keyframe_points.foreach_set("interpolation", [LINEAR] * len(kept))
            curve.update()
