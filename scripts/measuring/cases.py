"""Scenes with known answers. Each case bakes its scene, and returns the error. Sleep is off, so it hides no creep."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

from .answers import bounce_height, pendulum_period
from .parts import GRAVITY, Json, ball, body, box, chain, pit_of_cubes, scene, terrain
from .trial import Sample, Trial
from .vectors import Vector, degrees_between, each_times, plus, rotated, scaled, turn_about, unrotated

ORIGIN = (0, 0, 0)
MILLIMETRES, PERCENT = 1e3, 1e2

# A box, because Bullet finds only one contact with a plane in a step.
FLOOR = body("floor", box(40, 1, 40), (0, -0.5, 0), type="static")
BRICK = body("it", box(0.4, 0.2, 0.4), (0, 0.1, 0))


@dataclass(frozen=True)
class Case:
    name: str
    setting: str
    error: str  # what is measured
    unit: str
    measure: Callable[[Trial], float]


CASES: dict[str, Case] = {}


def case(setting: str, error: str, unit: str) -> Callable[[Callable[[Trial], float]], Case]:
    return lambda measure: CASES.setdefault(measure.__name__, Case(measure.__name__, setting, error, unit, measure))


def slope(degrees: float) -> Vector:
    """Gravity that makes the floor run downhill along x."""
    return GRAVITY * math.sin(math.radians(degrees)), -GRAVITY * math.cos(math.radians(degrees)), 0


def straying(track: list[Sample], path: Callable[[float], Vector]) -> float:
    return MILLIMETRES * max(math.dist(sample.position, path(sample.time)) for sample in track)


def farthest_move(trial: Trial, still: Json) -> float:
    tracks = trial.tracks(still).values()
    return MILLIMETRES * max(math.dist(sample.position, track[0].position) for track in tracks for sample in track)


def descent_error(trial: Trial, thing: Json, degrees: float, friction: float, acceleration: float) -> float:
    track = trial.tracks(scene(2, [FLOOR, thing], friction, gravity=slope(degrees)))["it"]
    return straying(track, lambda t: plus(thing["position"], (acceleration * t * t / 2, 0, 0)))


@case("a ball thrown at 15 m/s, 2 s", "distance from the parabola", "mm")
def throw(trial: Trial) -> float:
    track = trial.tracks(scene(2, [body("it", ball(0.1), ORIGIN, velocity=(9, 12, 0))]))["it"]
    return straying(track, lambda t: (9 * t, 12 * t - GRAVITY * t * t / 2, 0))


@case("a wobbling disc in free flight, 5 s", "angle of its axis from Euler's precession", "°")
def wobble(trial: Trial) -> float:
    radius, height, spin = 0.3, 0.1, (3, 12, 0)
    across, along = radius**2 / 4 + height**2 / 12, radius**2 / 2
    precession = (spin[0], spin[1] * along / across, 0)  # the angular momentum, over the moment across the axis
    disc = body("it", {"type": "cylinder", "radius": radius, "height": height}, ORIGIN, angular_velocity=spin)
    up, rate = (0, 1, 0), math.hypot(*precession)
    return max(
        degrees_between(rotated(sample.rotation, up), rotated(turn_about(precession, rate * sample.time), up))
        for sample in trial.tracks(scene(5, [disc], gravity=ORIGIN))["it"]
    )


@case("a book that flips about its middle axis, 10 s", "change of angular momentum", "%")
def tumble(trial: Trial) -> float:
    size = (0.04, 0.2, 0.3)
    moments = [math.hypot(*size) ** 2 - edge**2 for edge in size]
    book = body("it", box(*size), ORIGIN, angular_velocity=(0.2, 9, 0.2))
    momenta = [
        rotated(sample.rotation, each_times(moments, unrotated(sample.rotation, sample.spin)))
        for sample in trial.tracks(scene(10, [book], gravity=ORIGIN))["it"]
    ]
    return PERCENT * max(math.dist(momentum, momenta[0]) for momentum in momenta) / math.hypot(*momenta[0])


@case("a ball dropped 2 m at restitution 0.75, until it rests", "distance from the exact path", "mm")
def bounces(trial: Trial) -> float:
    track = trial.tracks(scene(5, [FLOOR, body("it", ball(0.1), (0, 2.1, 0))], restitution=0.75))["it"]
    return straying(track, lambda t: (0, 0.1 + bounce_height(2, 0.75, t), 0))


@case("a ball dropped 1 m at restitution 1, 20 s", "change of energy", "%")
def elastic(trial: Trial) -> float:
    last = trial.tracks(scene(20, [FLOOR, body("it", ball(0.1), (0, 1.1, 0))], restitution=1))["it"][-1]
    return PERCENT * abs(last.position[1] - 0.1 + last.velocity[1] ** 2 / (2 * GRAVITY) - 1)


@case("a box that lands flat at restitution 0.6", "spin that it gains", "rad/s")
def flat_landing(trial: Trial) -> float:
    track = trial.tracks(scene(2, [FLOOR, {**BRICK, "position": (0, 1.1, 0)}], restitution=0.6))["it"]
    return max(math.hypot(*sample.spin) for sample in track)


@case("smooth balls of 1 and 3 kg meet at 30° and 4 m/s", "error in the struck ball's velocity", "mm/s")
def glancing_blow(trial: Trial) -> float:
    normal, restitution = (math.sqrt(0.75), 0, 0.5), 0.7
    balls = [body("cue", ball(0.1), (-1, 0, -0.1), mass=1, velocity=(4, 0, 0)), body("it", ball(0.1), ORIGIN, mass=3)]
    last = trial.tracks(scene(1, balls, 0, restitution, gravity=ORIGIN))["it"][-1]
    return MILLIMETRES * math.dist(last.velocity, scaled(normal, (1 + restitution) * 4 * normal[0] / (1 + 3)))


@case("a ball at 2 m/s strikes a row of four that touch", "worst error in a ball's velocity", "mm/s")
def cradle(trial: Trial) -> float:
    balls = [body(f"ball{i}", ball(0.125), (0.25 * i, 0, 0)) for i in range(4)]
    balls.append(body("cue", ball(0.125), (-0.777, 0, 0), velocity=(2, 0, 0)))
    tracks = trial.tracks(scene(1, balls, 0, 1, gravity=ORIGIN))
    return MILLIMETRES * max(
        math.dist(track[-1].velocity, (2, 0, 0) if name == "ball3" else ORIGIN) for name, track in tracks.items()
    )


@case("a box on a 35° slope at friction 0.4, 2 s", "distance from the exact path", "mm")
def slide(trial: Trial) -> float:
    return descent_error(trial, BRICK, 35, 0.4, slope(35)[0] + 0.4 * slope(35)[1])


@case("a box on a 26° slope that slips at 26.6°, 10 s", "creep", "mm")
def stick(trial: Trial) -> float:
    return farthest_move(trial, scene(10, [FLOOR, BRICK], gravity=slope(26)))


@case("a box shoved askew at 5 m/s", "distance from where it should stop", "mm")
def skid(trial: Trial) -> float:
    last = trial.tracks(scene(2, [FLOOR, {**BRICK, "velocity": (4, 0, 3)}], friction=0.4))["it"][-1]
    return MILLIMETRES * math.dist(last.position, plus(BRICK["position"], (0.8, 0, 0.6), 25 / (2 * 0.4 * GRAVITY)))


@case("a smooth box at 3 m/s on a flat mesh, 2 s", "distance from a straight line at that speed", "mm")
def seams(trial: Trial) -> float:
    bodies = [terrain(32, 0.5, lambda x, z: 0), {**BRICK, "velocity": (2.4, 0, 1.8)}]
    return straying(trial.tracks(scene(2, bodies, friction=0))["it"], lambda t: (2.4 * t, 0.1, 1.8 * t))


@case("a ball rolls down 20°, 2 s", "distance from the path at 5/7 g sin θ", "mm")
def rolling_ball(trial: Trial) -> float:
    return descent_error(trial, body("it", ball(0.2), (0, 0.2, 0)), 20, 0.5, slope(20)[0] * 5 / 7)


@case("a cylinder rolls down 20°, 2 s", "distance from the path at 2/3 g sin θ", "mm")
def rolling_drum(trial: Trial) -> float:
    shape, lying = {"type": "cylinder", "radius": 0.2, "height": 0.6}, {"axis": (1, 0, 0), "degrees": 90}
    return descent_error(trial, body("it", shape, (0, 0.2, 0), rotation=lying), 20, 0.5, slope(20)[0] * 2 / 3)


@case("a ball bowled at 7 m/s without spin", "error in its rolling speed of 5 m/s", "mm/s")
def bowling(trial: Trial) -> float:
    last = trial.tracks(scene(2, [FLOOR, body("it", ball(0.1), (0, 0.1, 0), velocity=(7, 0, 0))], 0.3))["it"][-1]
    return MILLIMETRES * math.dist(last.velocity, (5, 0, 0))


@case("a column of 25 cubes, 10 s", "farthest that one moves", "mm")
def tower(trial: Trial) -> float:
    cubes = [body(f"cube{i:02}", box(0.5, 0.5, 0.5), (0, 0.25 + 0.5 * i, 0)) for i in range(25)]
    return farthest_move(trial, scene(10, [FLOOR, *cubes]))


@case("a cube of 1,000 kg on one of 1 kg, 5 s", "farthest that one moves", "mm")
def heavy_on_light(trial: Trial) -> float:
    cubes = [body(f"cube{i}", box(0.5, 0.5, 0.5), (0, 0.25 + 0.5 * i, 0), mass=kg) for i, kg in enumerate((1, 1000))]
    return farthest_move(trial, scene(5, [FLOOR, *cubes]))


@case("six planks at 95% of the greatest overhang, 5 s", "farthest that one moves", "mm")
def overhang(trial: Trial) -> float:
    reaches = itertools.accumulate((0.95 / (2 * above) for above in range(5, 0, -1)), initial=0.0)
    planks = [body(f"plank{i}", box(1, 0.125, 0.5), (x, 0.125 * (i + 0.5), 0)) for i, x in enumerate(reaches)]
    return farthest_move(trial, scene(5, [FLOOR, *planks]))


@case("20 pellets at 20 to 400 m/s against a 5 mm wall", "pellets that pass", "count")
def thin_wall(trial: Trial) -> float:
    pellets = [body(f"p{i:02}", ball(0.01), (-1.03, 0, 0.1 * i), velocity=(20 * i, 0, 0)) for i in range(1, 21)]
    wall = body("wall", box(0.005, 6, 6), ORIGIN, type="static")
    tracks = trial.tracks(scene(0.2, [wall, *pellets], restitution=0.5, gravity=ORIGIN))
    return sum(track[-1].position[0] > 0 for track in tracks.values())


@case("a hinged 1 m pendulum let go at 90°, 10 s", "error in its period", "%")
def pendulum(trial: Trial) -> float:
    hinge = {"type": "hinge", "a": "it", "anchor": ORIGIN, "axis": (0, 0, 1)}
    swing = scene(10, [body("it", ball(0.1), (1, 0, 0))], joints=[hinge], time={"fps": 300, "duration": 10})
    # The times at which it passes the bottom, where its path is straightest.
    passes = [
        a.time + (b.time - a.time) * a.position[0] / (a.position[0] - b.position[0])
        for a, b in itertools.pairwise(trial.tracks(swing)["it"])
        if (a.position[0] > 0) != (b.position[0] > 0)
    ]
    if len(passes) < 2:
        return PERCENT
    period = 2 * (passes[-1] - passes[0]) / (len(passes) - 1)
    return PERCENT * abs(period / pendulum_period(1 + 0.4 * 0.1**2, math.pi / 2) - 1)


@case("a 1 m conical pendulum at 40°, 10 s", "distance from the exact path", "mm")
def conical_pendulum(trial: Trial) -> float:
    radius, drop = math.sin(math.radians(40)), math.cos(math.radians(40))
    rate = math.sqrt(GRAVITY / drop)  # a ball's own spin is steady here, so it swings as a point does
    bob = body("it", ball(0.1), (radius, -drop, 0), velocity=(0, 0, -rate * radius), angular_velocity=(0, rate, 0))
    track = trial.tracks(scene(10, [bob], joints=[{"type": "ball", "a": "it", "anchor": ORIGIN}]))["it"]
    return straying(track, lambda t: (radius * math.cos(rate * t), -drop, -radius * math.sin(rate * t)))


@case("a swinging chain of 12 links, the last 100 times as heavy, 4 s", "widest gap in a joint", "mm")
def loaded_chain(trial: Trial) -> float:
    links, joints = chain("link", ORIGIN, 12)
    for link in links:
        link["mass"] = 100 if link is links[-1] else 1
    tracks = trial.tracks(scene(4, links, joints=joints))
    return MILLIMETRES * max(
        math.dist(upper.point((0.125, 0, 0)), lower.point((-0.125, 0, 0)))
        for above, below in itertools.pairwise(sorted(tracks))
        for upper, lower in zip(tracks[above], tracks[below], strict=True)
    )


@case("96 half-metre cubes fall into a pit, 3 s", "deepest overlap in any frame", "mm")
def pile(trial: Trial) -> float:
    return MILLIMETRES * trial.deepest_overlap(scene(3, pit_of_cubes(4, 6)))
