"""Blender's rigid body constraints, and its locked axes, as kiln's joints."""

import math

from bpy.types import Object

from .animation import changing
from .bodies import Bodies
from .shot import Shot, body_name
from .transforms import Json, numbers, split, tidy

FREEDOMS = [(kind, axis) for kind in ("lin", "ang") for axis in "xyz"]
KEYS = {"lin": "along", "ang": "about"}


def joints_of(shot: Shot, bodies: Bodies) -> list[Json]:
    joints = [_joint(obj, shot, bodies) for obj in shot.constraints]
    joints += [_locks(obj, bodies.entries[obj], shot) for obj in bodies.moving()]
    return [joint for joint in joints if joint]


def _joint(obj: Object, shot: Shot, bodies: Bodies) -> Json | None:
    settings = obj.rigid_body_constraint
    first, second = settings.object1, settings.object2
    if not settings.enabled:
        return None
    if first not in bodies.entries or second not in bodies.entries or first == second:
        shot.notes.add(obj.name, "the constraint is left out, since First and Second are not two rigid bodies")
        return None
    if "fracture" in bodies.entries[first] or "fracture" in bodies.entries[second]:
        shot.notes.add(obj.name, "the constraint is left out, since it holds a fractured body; use Glue To")
        return None
    if body_name(first) not in bodies.actives and body_name(second) not in bodies.actives:
        return None
    pose = split(obj.matrix_world)[0]
    joint: Json = {
        "name": obj.name_full,
        "a": body_name(second),  # In kiln the axes turn with b, and in Blender with First.
        "b": body_name(first),
        "anchor": numbers(pose.translation, shot.metres),
        "collide": not settings.disable_collisions,
    }
    if settings.use_breaking and settings.type != "MOTOR":
        load = max(settings.breaking_threshold, 1e-12) / shot.substep * shot.metres  # an impulse in each step
        joint |= {"break_force": tidy(load), "break_torque": tidy(load * shot.metres)}
    if settings.use_override_solver_iterations:
        shot.notes.add(obj.name, "Override Iterations is left out; kiln's joints do not stretch")
    x, y, z = (numbers(axis) for axis in pose.to_3x3().col)
    return joint | _kind(obj, shot, x, y, z)


def _kind(obj: Object, shot: Shot, x: list[float], y: list[float], z: list[float]) -> Json:
    kind = obj.rigid_body_constraint.type
    if kind in ("FIXED", "POINT"):
        return {"type": "fixed" if kind == "FIXED" else "ball"}
    if kind == "HINGE":
        return {"type": "hinge", "axis": z} | _limits(obj, "ang", "z", shot)
    if kind == "SLIDER":
        return {"type": "slider", "axis": x} | _limits(obj, "lin", "x", shot)
    if kind == "MOTOR":
        freedoms = {(way, axis): _motor(obj, way, shot) if axis == "x" else {} for way, axis in FREEDOMS}
    else:
        unlocked = [("lin", "x"), ("ang", "x")] if kind == "PISTON" else FREEDOMS
        freedoms = {(way, axis): _freedom(obj, way, axis, shot) for way, axis in unlocked}
        turns = [freedom for (way, _), freedom in freedoms.items() if way == "ang" and freedom.get("limits") != [0, 0]]
        if len(turns) > 1 and any(turns):
            shot.notes.add(obj.name, "its angles are a twist and a swing, not Euler angles, so limits and springs "
                                     "differ where it turns far about two axes at once")  # fmt: skip
    keys = {f"{KEYS[way]}_{axis}": freedom or "free" for (way, axis), freedom in freedoms.items()}
    return {"type": "six_axis", "axis": x, "axis_y": y} | keys


def _limits(obj: Object, way: str, axis: str, shot: Shot) -> Json:
    settings = obj.rigid_body_constraint
    low, high = (getattr(settings, f"limit_{way}_{axis}_{end}") for end in ("lower", "upper"))
    if not getattr(settings, f"use_limit_{way}_{axis}") or low > high:
        return {}
    if low > 0 or high < 0:
        shot.notes.add(obj.name, "its limits are widened to include the pose that it starts in")
    ends = (min(low, 0), max(high, 0))
    turn = 1 if settings.type == "PISTON" else -1  # Blender's other angles run clockwise.
    return {"limits": sorted(numbers(ends, shot.metres if way == "lin" else math.degrees(turn)))}


def _freedom(obj: Object, way: str, axis: str, shot: Shot) -> Json:
    settings = obj.rigid_body_constraint
    freedom = _limits(obj, way, axis, shot)
    suffix = axis if way == "lin" else f"ang_{axis}"
    if settings.type != "GENERIC_SPRING" or not getattr(settings, f"use_spring_{suffix}"):
        return freedom
    unit = 1 if way == "lin" else shot.metres**2
    spring = {key: tidy(getattr(settings, f"spring_{key}_{suffix}") * unit) for key in ("stiffness", "damping")}
    if settings.spring_type == "SPRING1":
        shot.notes.add(obj.name, 'the Damping of a "Blender 2.7" spring is left out; use the type "Blender 2.8"')
        del spring["damping"]
    return freedom | {"spring": spring}


def _motor(obj: Object, way: str, shot: Shot) -> Json:
    settings = obj.rigid_body_constraint
    if not getattr(settings, f"use_motor_{way}"):
        return {}
    speeds = shot.values(obj, f"rigid_body_constraint.motor_{way}_target_velocity")
    speeds = numbers(speeds, -shot.metres if way == "lin" else -1)  # It is First that goes forward.
    strength = getattr(settings, f"motor_{way}_max_impulse") * shot.metres  # Blender uses it as a force.
    motor: Json = {"max_force": tidy(strength)} if way == "lin" else {"max_torque": tidy(strength * shot.metres)}
    if len(set(speeds)) == 1:
        return {"motor": motor | {"speed": speeds[0]}}
    # A frame's speed rules the step that leads up to it, so it stands at the middle of that step.
    keys = [{"time": shot.time(i) - shot.time(1) / 2, "speed": speeds[i]} for i in changing(speeds)]
    return {"motor": motor | {"keys": keys}}


def _locks(obj: Object, entry: Json, shot: Shot) -> Json | None:
    """Blender's physics obeys the padlocks of Location and Rotation, along the world's axes."""
    locks = [*obj.lock_location, *obj.lock_rotation]
    if not any(locks):
        return None
    if "keys" in entry or "fracture" in entry:
        reason = "starts animated" if "keys" in entry else "is fractured"
        shot.notes.add(obj.name, f"the locks of Location and Rotation are left out, since the body {reason}")
        return None
    if sum(obj.lock_rotation) == 1:
        shot.notes.add(obj.name, "a single Rotation lock holds the twist about that axis, which is not quite Blender's")
    free = {f"{KEYS[way]}_{axis}": "free" for (way, axis), locked in zip(FREEDOMS, locks, strict=True) if not locked}
    return {"name": f"{obj.name_full} (locked axes)", "type": "six_axis", "a": entry["name"]} | free
