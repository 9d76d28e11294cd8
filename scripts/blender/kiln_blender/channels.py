"""Matrices in a parent's space, as the values of an object's own transform channels."""

import math
from collections.abc import Sequence

from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion, Vector

from .animation import animated_paths
from .originals import PARENT_INVERSE
from .transforms import alike, rotation_of

Channels = dict[str, Sequence[Sequence[float]]]  # for a property's path, its value on each frame

DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")


def channels_of(obj: Object, matrices: list[Matrix]) -> Channels:
    """The rotation mode and the deltas stay, and the scale is keyed only if it changes."""
    animated = animated_paths(obj)
    own_scale = obj.scale * obj.delta_scale
    signs = Matrix.Diagonal([math.copysign(1, factor) for factor in own_scale])
    linears = [matrix.to_3x3() for matrix in matrices]
    rotations = [rotation_of(linear @ signs) for linear in linears]
    channels: Channels = {"location": [matrix.translation - obj.delta_location for matrix in matrices]}
    channels |= _rotation_channel(obj, [rotation.to_quaternion() for rotation in rotations])
    channels |= {path: [tuple(getattr(obj, path))] for path in ("scale", *DELTAS) if path in animated}

    stretches = [rotation.transposed() @ linear for rotation, linear in zip(rotations, linears, strict=True)]
    if all(alike(Matrix.Diagonal(own_scale), stretch) for stretch in stretches):
        return channels
    scales = [Vector([stretch[axis][axis] for axis in range(3)]) for stretch in stretches]
    sheared = not all(alike(Matrix.Diagonal(scale), stretch) for scale, stretch in zip(scales, stretches, strict=True))
    if sheared and obj.parent:
        # To turn rigidly under an unevenly scaled parent takes a shear, which only the parent inverse can hold.
        keyed = [Matrix.LocRotScale(m.translation, r, own_scale) for m, r in zip(matrices, rotations, strict=True)]
        inverses = [obj.matrix_parent_inverse @ m @ k.inverted_safe() for m, k in zip(matrices, keyed, strict=True)]
        channels[PARENT_INVERSE] = [[value for column in inverse.col for value in column] for inverse in inverses]
    else:
        channels["scale"] = [[s / (d or 1) for s, d in zip(scale, obj.delta_scale, strict=True)] for scale in scales]
    return channels


def _rotation_channel(obj: Object, turns: list[Quaternion]) -> Channels:
    """Each value is the one nearest to the last, so that motion blur sees no jump."""
    mode = obj.rotation_mode
    if mode == "AXIS_ANGLE":
        return {"rotation_axis_angle": _axis_angles(obj, turns)}
    if mode == "QUATERNION":
        undo_delta, last = obj.delta_rotation_quaternion.normalized().inverted(), obj.rotation_quaternion
        quaternions = []
        for turn in turns:
            own = undo_delta @ turn
            last = own if own.dot(last) >= 0 else -own
            quaternions.append(last)
        return {"rotation_quaternion": quaternions}
    undo_delta, last = Euler(obj.delta_rotation_euler, mode).to_quaternion().inverted(), obj.rotation_euler
    eulers = []
    for index, turn in enumerate(turns):
        if index == 0 or turn != turns[index - 1]:
            last = _euler(undo_delta @ turn, mode, last)
        eulers.append(last)
    return {"rotation_euler": eulers}


def _euler(turn: Quaternion, mode: str, near: Euler) -> Euler:
    """Near gimbal lock, Blender's first and last angles lose digits apart. So the others are fitted to the first."""
    euler = turn.to_euler(mode, near)
    first, middle, last = ("XYZ".index(letter) for letter in mode)
    axes = (Vector((1, 0, 0)), Vector((0, 1, 0)), Vector((0, 0, 1)))
    rest = turn @ Quaternion(axes[first], -euler[first])
    for index, start, end in (
        (last, axes[middle], rest @ axes[middle]),
        (middle, rest.inverted() @ axes[last], axes[last]),
    ):
        angle = math.atan2(start.cross(end).dot(axes[index]), start.dot(end))
        euler[index] += math.remainder(angle - euler[index], math.tau)
    return euler


def _axis_angles(obj: Object, turns: list[Quaternion]) -> list[Sequence[float]]:
    angle, axis = obj.rotation_axis_angle[0], Vector(obj.rotation_axis_angle[1:])
    values: list[Sequence[float]] = []
    sines = [Vector(turn[1:]) for turn in turns]
    directions = [sine.normalized() if sine.length > 1e-6 else None for sine in sines]
    for index in reversed(range(len(turns) - 1)):  # An unturned frame has the axis that it is about to turn on.
        if directions[index] is None:
            directions[index] = directions[index + 1]
    for turn, sine, direction in zip(turns, sines, directions, strict=True):
        if direction is not None:
            axis = direction if direction.dot(axis) >= 0 else -direction
        wrapped = 2 * math.atan2(sine.dot(axis), turn.w)
        angle = wrapped + math.tau * round((angle - wrapped) / math.tau)
        values.append((angle, *axis))
    return values
