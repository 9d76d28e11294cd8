"""Small random scenes: a few bodies, none overlapping, thrown about in a closed room. A seed always gives one scene."""

import itertools
import math
import random
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
Vector = list[float]

GRAVITY = 9.81
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
STEP_RATES = {"draft": 120, "film": 600, "reference": 2400}

# In cells. Each body fits in a ball one cell across.
HALF_WIDTH, HEIGHT, PITCH = 1.5, 4.0, 1.1

CUBE = [[x, y, z] for x in (-1.0, 1.0) for y in (-1.0, 1.0) for z in (-1.0, 1.0)]
CUBE_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


@dataclass
class RandomScene:
    scene: Json
    room: tuple[Vector, Vector]  # its lowest and highest corners
    mass: float  # kg, of all the bodies
    cell: float  # m
    step: float  # s
    is_driven: bool = False  # by motors, forces or keys, which add energy
    hides_energy: bool = False  # in the springs of joints, which a report does not count


def scaled(vector: Vector, factor: float) -> Vector:
    return [value * factor for value in vector]


def triangles_of(quads: list[tuple[int, int, int, int]]) -> list[list[int]]:
    return [triangle for a, b, c, d in quads for triangle in ([a, b, c], [a, c, d])]


class Maker:
    """Thinks with y up. `place` turns a vector to the scene's axes."""

    CELL_METRES = (0.005, 20.0)
    DENSITY = 200  # of the lightest body, over its whole cell
    MASS_RATIOS: tuple[int, ...] = (3, 3, 30, 1000)
    MOST_BODIES = 7

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.unit = self.random.choice(["m", "m", *METRES])
        self.up = self.random.choice("yyz")
        self.cell_metres = self.spread(*self.CELL_METRES)
        self.cell = self.cell_metres / METRES[self.unit]
        self.time = math.sqrt(self.cell_metres / GRAVITY)
        self.speed = self.cell / self.time
        self.duration = max(0.4, round(7 * self.time, 2))
        self.typical_mass = self.DENSITY * self.cell_metres**3
        self.is_driven = self.chance(0.3)
        self.hides_energy = False

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def spread(self, low: float, high: float) -> float:
        return low * math.pow(high / low, self.random.random())

    def direction(self) -> Vector:
        vector = [self.random.gauss(0, 1) for _ in range(3)]
        return scaled(vector, 1 / math.hypot(*vector))

    def place(self, x: float, y: float, z: float) -> Vector:
        return scaled([x, y, z] if self.up == "y" else [x, -z, y], self.cell)

    def rotation(self) -> Json:
        return {"axis": self.direction(), "degrees": 0 if self.chance(0.2) else self.random.uniform(0, 180)}

    def primitive(self, kind: str, reach: float) -> Json:
        share = self.random.uniform(0.1, 0.95)
        if kind == "sphere":
            return {"type": kind, "radius": reach * self.random.uniform(0.3, 1)}
        if kind == "box":
            size = [self.spread(0.08, 1) for _ in range(3)]
            return {"type": kind, "size": scaled(size, 2 * reach / math.hypot(*size))}
        if kind == "capsule":
            return {"type": kind, "radius": reach * share, "length": 2 * reach * (1 - share)}
        if kind == "cylinder":
            return {"type": kind, "radius": reach * math.sqrt(1 - share**2), "height": 2 * reach * share}
        points = [scaled(self.direction(), reach) for _ in range(self.random.randint(5, 24))]
        # The pivot tells where a body is, so it must be inside.
        middle = [sum(values) / len(points) for values in zip(*points, strict=True)]
        points = [[p - m for p, m in zip(point, middle, strict=True)] for point in points]
        shrink = reach / max(math.hypot(*point) for point in points)
        return {"type": "hull", "points": [scaled(point, shrink) for point in points]}

    def ring(self, reach: float) -> Json:
        sides, tube = self.random.randint(4, 7), reach * self.random.uniform(0.12, 0.3)
        vertices, quads = [], []
        for i, j in itertools.product(range(sides), range(3)):
            around, across = 2 * math.pi * i / sides, 2 * math.pi * j / 3
            radius = reach - tube + tube * math.cos(across)
            vertices.append([radius * math.cos(around), tube * math.sin(across), radius * math.sin(around)])
            following = (i + 1) % sides
            quads.append((3 * i + j, 3 * i + (j + 1) % 3, 3 * following + (j + 1) % 3, 3 * following + j))
        form = self.random.choice(["concave", "concave", "soup", "decomposed", "hull"])
        more = {"max_hulls": 6} if form == "decomposed" else {}
        return {"type": "mesh", "vertices": vertices, "triangles": triangles_of(quads), "as": form, **more}

    def shape(self) -> Json:
        kinds = ["sphere", "box", "box", "capsule", "cylinder", "hull"]
        reach = self.cell * (self.spread(0.03, 0.5) if self.chance(0.15) else 0.5)
        if self.chance(0.1):
            return self.ring(reach)
        if not self.chance(0.15):
            return self.primitive(self.random.choice(kinds), reach)
        along = scaled(self.direction(), 0.4 * reach)
        parts = [
            {
                "shape": self.primitive(self.random.choice(kinds), 0.6 * reach),
                "position": at,
                "rotation": self.rotation(),
            }
            for at in (along, scaled(along, -1))
        ]
        return {"type": "compound", "parts": parts}

    def material(self) -> Json:
        friction = self.random.choice(
            [0, self.random.uniform(0.1, 1), self.random.uniform(0.1, 1), self.spread(0.01, 3)]
        )
        material = {"friction": friction, "restitution": self.random.choice([0, 0, self.random.random(), 0.3, 1])}
        extras = {
            "static_friction": friction * 1.3,
            "rolling_resistance": 0.01 * self.cell,
            "spinning_resistance": 0.01 * self.cell,
            "linear_damping": 0.3 / self.time,
            "angular_damping": 0.3 / self.time,
        }
        return material | {key: value for key, value in extras.items() if self.chance(0.12)}

    def room(self) -> list[Json]:
        kind = self.random.choice(["planes", "slabs", "soup", "terrain"])
        half, middle = [HALF_WIDTH, HEIGHT / 2, HALF_WIDTH], [0, HEIGHT / 2, 0]
        shapes: list[tuple[Json, Vector]] = []
        for axis, side in itertools.product(range(3), (-1, 1)):
            out = [side * (i == axis) for i in range(3)]
            thickness = self.spread(0.02, 1) if kind == "slabs" else 0
            at = self.place(*(middle[i] + out[i] * (half[i] + thickness / 2) for i in range(3)))
            size = self.place(*(thickness if i == axis else 2 * half[i] + 2 for i in range(3)))
            shape: Json = {"type": "plane", "normal": scaled(self.place(*out), -1 / self.cell)}
            if kind == "slabs":
                shape = {"type": "box", "size": [abs(edge) for edge in size]}
            elif kind == "terrain" and (axis, side) == (1, -1):
                heights = [[self.random.uniform(0, 0.3) * self.cell for _ in range(5)] for _ in range(5)]
                shape = {"type": "heightfield", "heights": heights, "size": [3 * HALF_WIDTH * self.cell] * 2}
            shapes.append((shape, at))
        if kind == "soup":
            corners = [self.place(*(sign * edge for sign, edge in zip(corner, half, strict=True))) for corner in CUBE]
            mesh = {"type": "mesh", "vertices": corners, "triangles": triangles_of(CUBE_FACES), "as": "soup"}
            shapes = [(mesh, self.place(*middle))]
        material = self.material()
        return [
            {"name": f"room_{i}", "type": "static", "shape": shape, "position": at, "material": material}
            for i, (shape, at) in enumerate(shapes)
        ]

    def bodies(self) -> list[Json]:
        cells = list(itertools.product((-PITCH / 2, PITCH / 2), (0.9, 0.9 + PITCH), (-PITCH / 2, PITCH / 2)))
        ratio = self.random.choice(self.MASS_RATIOS)
        bodies = []
        for i, cell in enumerate(self.random.sample(cells, self.random.randint(1, self.MOST_BODIES))):
            speed = self.speed * (self.spread(3, 40) if self.chance(0.03) else self.random.uniform(0, 1.5))
            body = {
                "name": f"body_{i}",
                "shape": self.shape(),
                "material": self.material(),
                "mass": self.typical_mass * self.spread(1, ratio),
                "position": self.place(*cell),
                "rotation": self.rotation(),
                "velocity": scaled(self.direction(), speed),
                "angular_velocity": scaled(self.direction(), self.random.uniform(0, 3) / self.time),
            }
            bodies.append(body)
        return bodies

    def freedom(self, is_turn: bool) -> Json:
        lever = self.cell_metres if is_turn else 1
        force, span = self.typical_mass * GRAVITY * lever, 90 if is_turn else self.cell / 2
        freedom: Json = {}
        if self.chance(0.5):
            freedom["limits"] = [-span * self.random.random(), span * self.random.random()]
        if self.chance(0.25):
            freedom["friction"] = force * self.spread(0.01, 1)
        if self.chance(0.2):
            self.hides_energy = True
            freedom["spring"] = {"stiffness": force * self.spread(0.1, 3) / (1 if is_turn else self.cell_metres)}
        if self.is_driven and self.chance(0.4):
            speed = self.random.uniform(-1, 1) * (1 / self.time if is_turn else self.speed)
            freedom["motor"] = {"speed": speed, "max_torque" if is_turn else "max_force": force * self.spread(0.1, 10)}
        return freedom

    def joints(self, a: Json, b: Json | None) -> list[Json]:
        kinds = ["ball", "hinge", "slider", "universal", "fixed", "distance", "rope", "cone_twist", "six_axis", "gear"]
        kind = self.random.choice(kinds if b else kinds[:-1])
        other = b["position"] if b else self.place(0, 3, 0)
        anchor = {"anchor": [(p + q) / 2 for p, q in zip(a["position"], other, strict=True)]}
        joint: Json = {"type": kind, "a": a["name"], **({"b": b["name"]} if b else {}), "collide": self.chance(0.3)}
        if self.chance(0.15):
            joint |= {"break_force": self.typical_mass * GRAVITY * self.spread(1, 100), "collide": True}
        if kind in ("hinge", "slider"):
            return [joint | anchor | {"axis": self.direction()} | self.freedom(kind == "hinge")]
        if kind == "universal":
            return [joint | anchor | {"axis_a": [1, 0, 0], "axis_b": [0, 0.6, 0.8], "about_a": self.freedom(True)}]
        if kind in ("distance", "rope"):
            return [joint | {"anchor_b": other}]
        if kind == "cone_twist":
            return [joint | anchor | {"axis": self.direction(), "swing": self.random.uniform(10, 120), "twist": 30}]
        if kind == "six_axis":
            keys = [self.random.choice(["along_x", "along_y"]), self.random.choice(["about_x", "about_z"])]
            return [joint | anchor | {key: self.freedom(key.startswith("about")) for key in keys}]
        if kind == "gear" and b:
            hinges = [
                {"type": "hinge", "a": e["name"], "anchor": e["position"], "axis": self.direction()} for e in (a, b)
            ]
            return [*hinges, joint | {"ratio": self.random.choice([-1, 1]) * self.spread(0.3, 3)}]
        return [joint | anchor]

    def spring(self, a: Json, b: Json, step: float) -> Json:
        mass = min(a["mass"], b["mass"])
        rate = min(self.spread(0.3, 5) / self.time, 0.1 / step)  # slow enough for the explicit integrators
        damping = self.random.choice([0, 0.2 * mass * rate])
        return {"a": a["name"], "b": b["name"], "stiffness": mass * rate**2, "damping": damping}

    def force(self) -> Json:
        strength, when = self.speed / self.time * self.spread(0.2, 2), self.random.uniform(0, self.duration)
        at = self.place(self.random.uniform(-1, 1), self.random.uniform(0, 2), self.random.uniform(-1, 1))
        forces: list[Json] = [
            {"type": "uniform", "acceleration": scaled(self.direction(), strength), "start": when},
            {"type": "drag", "linear": self.typical_mass / self.time, "gusts": {"speed": self.speed}},
            {"type": "attractor", "position": at, "acceleration": strength, "radius": self.cell},
            {"type": "vortex", "position": at, "acceleration": strength, "radius": self.cell},
            {"type": "water", "level": self.cell, "waves": [{"height": self.cell / 4, "length": 4 * self.cell}]},
            {"type": "explosion", "time": when, "position": at, "radius": 3 * self.cell, "speed": 4 * self.speed},
        ]
        return self.random.choice(forces)

    def direct(self, body: Json) -> None:
        """Makes the body vanish, or follow keys within its own cell until it is let go."""
        when = self.random.uniform(0.1, 0.9) * self.duration
        if self.chance(0.3):
            body["vanish_time"] = when
            return
        del body["velocity"], body["angular_velocity"]
        keys = [{"time": 0}, {"time": self.duration, "rotation": self.rotation()}]
        body |= {"type": "kinematic", "keys": keys, "release_time": when}

    def shatter(self, body: Json) -> None:
        body["shape"] = self.primitive(self.random.choice(["box", "hull"]), self.cell / 2)
        strength = body["mass"] * GRAVITY / self.cell_metres**2 * self.spread(10, 1e4)
        body["fracture"] = {"pieces": self.random.randint(2, 5), **({"glue": strength} if self.chance(0.7) else {})}

    def make(self) -> RandomScene:
        quality = self.random.choice(["film", "film", "film", "draft", "reference" if self.duration < 1 else "draft"])
        integrator = self.random.choice(["rk45"] * 4 + ["backward_euler", "midpoint", "symplectic_euler", "euler"])
        step, room, bodies = 1 / STEP_RATES[quality], self.room(), self.bodies()
        whole = list(bodies)
        if self.chance(0.1):
            self.shatter(whole.pop())
        if whole and self.is_driven and self.chance(0.5):
            self.direct(whole.pop())
        joints, springs = [], []
        for i in range(len(whole) if self.chance(0.45) else 0):
            if self.chance(0.6):
                joints += self.joints(whole[i], self.random.choice([*whole[:i], None]))
        if len(whole) > 1 and self.chance(0.2):
            springs.append(self.spring(whole[0], whole[-1], step))
        # Energy is judged on simulated states, and draft interpolates a frame that falls between two steps.
        rates: list[int | str] = [24, 30, 60, 40] if quality == "draft" else [24, 25, 60, "30000/1001"]
        scene = {
            "kiln": 1,
            "units": self.unit,
            "up": self.up,
            "time": {"fps": self.random.choice(rates), "duration": self.duration},
            "solver": {"quality": quality, "integrator": integrator},
            "sleep": {"enabled": self.chance(0.7)},
            "bodies": room + bodies,
            "joints": joints,
            "springs": springs,
            "forces": [self.force() for _ in range(self.random.randint(0, 2) if self.is_driven else 0)],
        }
        corners = self.place(-HALF_WIDTH, 0, -HALF_WIDTH), self.place(HALF_WIDTH, HEIGHT, HALF_WIDTH)
        spans = [sorted(ends) for ends in zip(*corners, strict=True)]
        bounds = [low for low, _ in spans], [high for _, high in spans]
        mass = sum(body["mass"] for body in bodies)
        return RandomScene(scene, bounds, mass, self.cell_metres, step, self.is_driven, self.hides_energy)


def random_scene(seed: int) -> RandomScene:
    return Maker(seed).make()
