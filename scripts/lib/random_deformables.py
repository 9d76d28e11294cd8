"""The random scenes of `random_scene`, at the sizes of props, with rope, cloth, soft bodies and shells in them."""

import itertools
import math

from lib.random_scene import GRAVITY, PITCH, Json, Maker, RandomScene, scaled

FABRICS = ["silk", "nylon", "cotton", "denim", "canvas", "leather", "rubber"]


class DeformableMaker(Maker):
    CELL_METRES = (0.1, 2.0)
    DENSITY = 10
    MASS_RATIOS = (3, 3, 30)
    MOST_BODIES = 4

    def rope(self) -> Json:
        end = scaled(self.direction(), 0.3 * self.cell)
        rope = {"type": "rope", "from": end, "to": scaled(end, -1), "segments": self.random.randint(4, 20)}
        rope |= {"length": self.cell * self.random.choice([0.6, 0.7]), "radius": self.cell * self.spread(0.003, 0.015)}
        rope |= {"youngs_modulus": self.spread(1e6, 1e10)} if self.chance(0.3) else {}
        return rope | ({"pins": [{"at": "start", "clamp": self.chance(0.3)}]} if self.chance(0.4) else {})

    def cloth(self) -> Json:
        size = [self.cell * self.random.uniform(0.4, 0.7) for _ in range(2)]
        cloth = {"type": "cloth", "size": size, "resolution": self.random.randint(3, 12)}
        cloth |= {"fabric": self.random.choice(FABRICS)} | ({"tear_strain": 0.2} if self.chance(0.2) else {})
        held = self.random.choice(["top", "top_left", "corners"])
        return cloth | ({"pins": [{"at": held}]} if self.chance(0.4) else {})

    def solid(self) -> Json:
        kind = self.random.choice(["sphere", "box", "capsule"])
        if kind == "box":
            return {"type": kind, "size": [self.cell * self.random.uniform(0.25, 0.55) for _ in range(3)]}
        return {"type": kind, "radius": 0.25 * self.cell} | ({"length": 0.4 * self.cell} if kind == "capsule" else {})

    def soft_body(self) -> Json:
        weight = 1000 * GRAVITY * self.cell_metres  # Pa
        body = {"type": "soft_body", "shape": self.solid(), "cell_size": self.cell * self.random.uniform(0.12, 0.2)}
        body |= {"youngs_modulus": weight * self.spread(10, 1e4), "poissons_ratio": self.random.uniform(0, 0.48)}
        return body | ({"yield_stress": weight * self.spread(1, 10)} if self.chance(0.2) else {})

    def shell(self) -> Json:
        shape = self.solid()
        return {"type": "shell", "shape": shape, "edge_length": 0.2 * self.cell, "pressure": self.spread(50, 3e3)}

    def deformables(self, bodies: list[Json]) -> list[Json]:
        cells = itertools.product((-PITCH / 2, PITCH / 2), (0.9, 0.9 + PITCH, 0.9 + 2 * PITCH), (-PITCH / 2, PITCH / 2))
        taken = [body["position"] for body in bodies]
        free = [at for at in itertools.starmap(self.place, cells) if at not in taken]
        first = self.random.choice(free)
        # They start near each other, so that they meet.
        places = sorted(free, key=lambda at: math.dist(at, first))[: self.random.randint(1, 4)]
        made = []
        for i, at in enumerate(places):
            item = self.random.choice([self.rope, self.cloth, self.cloth, self.soft_body, self.shell])()
            item["name"] = f"{item['type']}_{i}"
            item |= {"position": at, "rotation": self.rotation(), "material": {"friction": self.random.random()}}
            if "pins" not in item:
                item["velocity"] = scaled(self.direction(), self.speed * self.spread(0.1, 4))
            elif self.chance(0.4):
                carrier = self.random.choice(bodies)
                item["pins"][0] |= {} if "fracture" in carrier else {"body": carrier["name"]}
            made.append(item)
        return made

    def make(self) -> RandomScene:
        made = super().make()
        scene = made.scene
        quality = "draft" if scene["solver"]["quality"] == "draft" else "film"
        scene["solver"] = {"quality": quality, "integrator": "rk45"}
        scene["deformables"] = self.deformables([body for body in scene["bodies"] if "mass" in body])
        return made


def random_deformables(seed: int) -> RandomScene:
    return DeformableMaker(seed).make()
