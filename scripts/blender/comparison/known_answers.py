"""Usage: blender -b --factory-startup -P known_answers.py -- OUT.blend [--crates N]

Makes a scene of experiments whose motion is known. Each body keeps its true path in a custom property.
"""

import argparse
import math
import sys
from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.types import Object
from mathutils import Matrix, Vector

sys.path.insert(0, str(Path(__file__).resolve().parent))

from staging import add_body, add_constraint, add_object, assign, new_scene

G = 9.81
FPS = 24
FRAMES = 73
SLOPE = math.radians(20)


def expect(case: str, obj: Object, offset: Callable[[float], Vector]) -> None:
    obj["case"] = case
    obj["answer"] = [value for frame in range(FRAMES) for value in obj.location + offset(frame / FPS)]
    obj.color = (0.9, 0.45, 0.15, 1)


def up(height: float) -> Vector:
    return Vector((0, 0, height))


def free_fall() -> None:
    expect("free fall", add_body("stone", (-9, 0, 6), "SPHERE"), lambda t: up(-G * t * t / 2))


def bounce_height(height: float, restitution: float, time: float) -> float:
    speed = math.sqrt(2 * G * height)
    time += speed / G  # as if thrown up from the floor
    while time > 2 * speed / G:
        time -= 2 * speed / G
        speed *= restitution
    return speed * time - G * time * time / 2


def bounce(x: float, height: float) -> None:
    ball = add_body("ball", (x, -2, height + 0.25), "SPHERE", (0.5, 0.5, 0.5), restitution=0.8)
    expect("five balls bounce", ball, lambda t: up(bounce_height(height, 0.8, t) - height))


def on_ramp(case: str, y: float, shape: str, friction: float, acceleration: float) -> None:
    tilt = Matrix.Translation((-6, y, 6)) @ Matrix.Rotation(SLOPE, 4, "Y")
    ramp = add_body("ramp", tilt @ Vector((7, 0, -0.25)), size=(16, 1.4, 0.5), type="PASSIVE", friction=1)
    rider = add_body("rider", tilt @ up(0.4), shape, (0.8, 0.8, 0.8), friction=friction)
    ramp.rotation_euler.y = rider.rotation_euler.y = SLOPE
    expect(case, rider, lambda t: tilt.col[0].xyz * (acceleration * t * t / 2))


def pendulum_angle(time: float, rate_squared: float) -> float:
    """From the vertical, let go level. Verlet's error at this step is under 1e-6 rad."""
    steps = max(1, round(time * 4000))
    step, angle, spin = time / steps, math.pi / 2, 0.0
    for _ in range(steps):
        angle += spin * step / 2
        spin -= rate_squared * math.sin(angle) * step
        angle += spin * step / 2
    return angle


def pendulum() -> None:
    post = add_body("pivot", (1, -4, 3), size=(0.2, 0.2, 0.2), type="PASSIVE")
    bob = add_body("bob", (2, -4, 3), "SPHERE", (0.4, 0.4, 0.4))
    add_constraint("HINGE", post, bob, post.location).rotation_euler.x = math.pi / 2

    def offset(time: float) -> Vector:
        angle = pendulum_angle(time, G / (1 + 0.4 * 0.2**2))
        return Vector((math.sin(angle) - 1, 0, -math.cos(angle)))

    expect("a pendulum swings from level", bob, offset)


def spring() -> None:
    hook = add_body("hook", (3.5, -4, 3), size=(0.2, 0.2, 0.2), type="PASSIVE")
    weight = add_body("weight", (3.5, -4, 2), "SPHERE", (0.4, 0.4, 0.4))
    settings = {"use_spring_z": True, "spring_stiffness_z": 20, "spring_damping_z": 0}
    add_constraint("GENERIC_SPRING", hook, weight, weight.location, **settings)
    expect("a weight bobs on a spring", weight, lambda t: up(G / 20 * (math.cos(math.sqrt(20) * t) - 1)))


def stack(case: str, x: float, masses: list[float]) -> None:
    for level, mass in enumerate(masses):
        expect(case, add_body("block", (x, -2, 0.25 + level / 2), size=(0.5, 0.5, 0.5), mass=mass), lambda t: up(0))


def crates(count: int) -> None:
    """A pile has no known answer. It is here to be timed."""
    add_body("yard", (0, 40, -0.5), size=(40, 40, 1), type="PASSIVE")
    for i in range(count):
        crate = add_body("crate", (i % 7, 37 + i // 7 % 7, 1 + i // 49), size=(0.55, 0.55, 0.55))
        crate.rotation_euler = (i, 2 * i, 3 * i)


def main() -> None:
    parser = argparse.ArgumentParser(prog="known_answers.py")
    parser.add_argument("output", type=Path)
    parser.add_argument("--crates", type=int, default=0, help="also drop this many crates in a pile")
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
    scene = new_scene(FRAMES)
    add_body("floor", (2, 0, -0.5), size=(18, 12, 1), type="PASSIVE", restitution=1)
    free_fall()
    for i in range(5):
        bounce(i - 6, 2 + i / 4)
    on_ramp("a block holds on a ramp", 1, "BOX", 0.5, 0)
    on_ramp("a block slides down it", 2.6, "BOX", 0.2, G * (math.sin(SLOPE) - 0.2 * math.cos(SLOPE)))
    on_ramp("a ball rolls down it", 4.2, "SPHERE", 0.5, 5 / 7 * G * math.sin(SLOPE))
    pendulum()
    spring()
    stack("a tower of 10 blocks stands", 6, [1] * 10)
    stack("1,000 kg rests on 1 kg", 8, [1, 1000])
    if options.crates:
        crates(options.crates)
    scene.camera = add_object("camera", (4.5, -27, 9.5), bpy.data.cameras.new("camera"))
    assign(scene.camera, rotation_euler=(math.radians(76), 0, math.radians(10)))
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.display.shading.color_type = "OBJECT"
    bpy.ops.wm.save_as_mainfile(filepath=str(options.output.resolve()))


if __name__ == "__main__":
    main()
