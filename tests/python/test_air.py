"""The air in whole scenes. tests/core/air has the solver alone, and test_volumes.py its files."""

import json

import kiln
import numpy as np
from library_cases import FLOOR, Case, ball, box

STILL = {"type": "smoke", "spread": 0, "buoyancy": 0, "turbulence": 0, "growth": 0, "width": 0.05, "lifetime": 99}


def haze(size, count, name="haze", **more):
    return {**STILL, "name": name, "shape": {"type": "box", "size": size}, "count": count, **more}


def drawn(body, to):
    keys = [{"time": 0, "position": body["position"]}, {"time": 1, "position": to}]
    return {**body, "type": "kinematic", "keys": keys}


def puffs(frame, name="haze"):
    return np.reshape(next(own for own in frame["particles"] if own["name"] == name)["positions"], (-1, 3))


class Air(Case):
    def frames(self, duration, cell_size, pushes=False, **keys):
        air = {"cell_size": cell_size, "pushes_bodies": pushes}
        shot = {"time": {"fps": 5, "duration": duration}, "solver": {"quality": "draft"}, "air": air, **keys}
        kiln.bake(kiln.Scene(shot), self.folder / "shot.json")
        return json.loads((self.folder / "shot.json").read_text())["frames"]

    def test_smoke_closes_behind_a_crate(self):
        crate = drawn(box("crate", [-0.8, 0, 0], [0.5] * 3), [1, 0, 0])
        last = puffs(self.frames(1.2, 0.04, bodies=[crate], particles=[haze([3.2, 1, 1], 24600)])[-1])
        in_its_path = last[(np.abs(last[:, 1:]) < 0.2).all(axis=1), 0]
        for count in np.histogram(in_its_path, np.linspace(-1.2, 0.6, 7))[0]:
            self.assert_near(count / (8000 * 0.3 * 0.4 * 0.4), 1, 0.25)

    def test_air_gives_way_ahead_of_a_ball_in_any_unit(self):
        height = 0.9
        for step in range(4000):
            height += 1e-4 * (0.3 / (height - step * 1e-4)) ** 3
        for unit, scale in (("m", 1), ("cm", 100)):
            width = 0.05 * scale
            marker = haze([0.01 * scale] * 3, 20, "marker", position=[0, 0.9 * scale, 0], width=width)
            first, *_, last = self.frames(
                0.4,
                0.05 * scale,
                units=unit,
                bodies=[drawn(ball("ball", [0, 0, 0], 0.3 * scale), [0, scale, 0])],
                particles=[haze([3 * scale] * 3, 2000, width=width), marker],
            )
            moved = (puffs(last, "marker") - puffs(first, "marker"))[:, 1].mean() / scale
            self.assert_near(moved / (height - 0.9), 1, 0.15)

    def test_cloth_pushes_the_air_ahead_of_it(self):
        sheet = {"name": "sheet", "type": "cloth", "size": [1, 1], "position": [0, 0.5, 0], "resolution": 10}
        marker = haze([0.1] * 3, 20, "marker", position=[0, -0.5, 0])
        first, *_, last = self.frames(0.4, 0.06, deformables=[sheet], particles=[haze([2] * 3, 1000), marker])
        self.assertGreater(min(last["deformables"][0]["points"][1::3]), -0.4)
        self.assertLess((puffs(last, "marker") - puffs(first, "marker"))[:, 1].mean(), -0.03)

    def test_it_pushes_a_body_only_if_asked(self):
        keys = {"gravity": [0, 0, 0], "bodies": [box("kite", [0, 0.8, 0], [0.5, 0.1, 0.5], mass=0.2)]}
        jet = {**STILL, "name": "jet", "rate": 500, "width": 0.3, "velocity": [0, 4, 0]}
        self.assertEqual(self.frames(1, 0.06, particles=[jet], **keys)[-1]["bodies"][0]["velocity"], [0, 0, 0])
        speed = self.frames(1, 0.06, pushes=True, particles=[jet], **keys)[-1]["bodies"][0]["velocity"][1]
        self.assertGreater(speed, 0.1)
        self.assertLess(speed, 4)

    def test_dust_changes_no_bit_of_a_take(self):
        bodies = [FLOOR, *(box(f"b{i}", [0.2 * i, 0.4 + 0.6 * i, 0], [0.5] * 3) for i in range(3))]
        dust = {"name": "dust", "type": "dust", "from": "impacts"}
        plain, dusty = self.frames(1, 0.1, bodies=bodies), self.frames(1, 0.1, bodies=bodies, particles=[dust])
        self.assertGreater(len(puffs(dusty[-1], "dust")), 0)
        self.assertEqual([frame["bodies"] for frame in plain], [frame["bodies"] for frame in dusty])

    def test_sources_far_apart_need_no_cells_between_them(self):
        sources = [{"name": f"s{i}", "type": "smoke", "position": [5000 * i, 0, 0]} for i in range(2)]
        last = self.frames(0.6, 0.05, particles=sources)[-1]
        for name in ("s0", "s1"):
            self.assertGreater(puffs(last, name)[:, 1].mean(), 0.05)

    def test_too_many_cells_are_refused_with_a_size_that_fits(self):
        with self.assertRaisesRegex(kiln.InputError, r"air\.cell_size.*use 0\.\d+ or more"):
            self.frames(0.2, 0.001, particles=[haze([4] * 3, 10)])
