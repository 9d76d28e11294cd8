"""Brittle bodies, from a scene to its outputs. tests/core/peridynamics has the solver alone."""

import collections
import json
import struct
import subprocess

import kiln
import numpy as np
from library_cases import FLOOR, PROGRAM, Case, ball, box, scene

GLASS = {"method": "peridynamic", "youngs_modulus": 7e10, "fracture_energy": 8, "spacing": 0.004}
TILE = (0.12, 0.12, 0.012)
TILE_MASS = 2500 * np.prod(TILE)


def struck(speed, scale=1, fracture=GLASS, **more):
    size = np.multiply(TILE, scale)
    tile = box("tile", [0, 0, 0], size, material={"density": 2500}, fracture={**fracture, "spacing": 0.004 * scale})
    start = np.multiply([0.02, 0.01, 0.03], scale)
    shot = ball("ball", start, 0.015 * scale, mass=0.1, velocity=[0, 0, -speed * scale])
    return {"bodies": [tile, shot], "gravity": [0, 0, 0], "time": {"duration": 0.04, "fps": 100}, **more}


def triangles_by_node(file):
    data = file.read_bytes()
    size = struct.unpack_from("<I", data, 12)[0]
    keys, buffer = json.loads(data[20 : 20 + size]), data[28 + size :]

    def values(index, width):
        accessor = keys["accessors"][index]
        offset = keys["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
        kind = {5126: "f4", 5125: "u4", 5123: "u2"}[accessor["componentType"]]
        return np.frombuffer(buffer, kind, accessor["count"] * width, offset).reshape(-1, width)

    found = {}
    for node in filter(lambda node: "mesh" in node, keys["nodes"]):
        parts = keys["meshes"][node["mesh"]]["primitives"]
        corners = [values(part["attributes"]["POSITION"], 3)[values(part["indices"], 1)] for part in parts]
        found[node["name"]] = (np.concatenate(corners).reshape(-1, 3, 3), parts)
    return found


class Brittle(Case):
    def frames(self, keys):
        kiln.bake(kiln.Scene(keys), self.folder / "shot.json", self.folder / "shot.glb", self.folder / "shot.kiln")
        shot = json.loads((self.folder / "shot.json").read_text())
        masses = {body["name"]: body["mass"] for body in shot["bodies"]}
        return [[{**body, "mass": masses[body["name"]]} for body in frame["bodies"]] for frame in shot["frames"]]

    def test_a_tap_leaves_the_bits_of_a_plain_body(self):
        keys = struck(0.6)
        tapped = self.frames(keys)
        del keys["bodies"][0]["fracture"]
        self.assertGreater(abs(tapped[-1][1]["velocity"][2]), 0.05)
        self.assertEqual(tapped, self.frames(keys))

    def test_a_blow_keeps_mass_and_momentum_and_gains_no_energy_in_any_unit(self):
        for unit, scale in (("m", 1), ("cm", 100)):
            # A frame at each step, so that one is at the very break.
            first, *later = self.frames(struck(20, scale, units=unit, time={"duration": 0.04, "fps": 600}))
            self.assertEqual([body["name"] for body in first], ["ball", "tile"])
            for bodies in later:
                self.assertGreater(len(bodies), 10)
                self.assertNotIn("tile", [body["name"] for body in bodies])
                masses = np.array([body["mass"] for body in bodies])
                velocities = np.array([body["velocity"] for body in bodies]) / scale
                self.assert_near(masses.sum(), TILE_MASS + 0.1, 1e-12)
                # The break is exact. Contacts among so many pieces are then solved in floats.
                self.assert_near(masses @ velocities, [0, 0, -2], 1e-12 if bodies is later[0] else 2e-5)
                self.assertLess(masses @ (velocities**2).sum(axis=1) / 2, 20)
            # A rigid tile would have slowed the ball to 3.8 m/s.
            self.assertLess(later[-1][0]["velocity"][2] / scale, -8)

    def test_pieces_are_closed_fill_the_body_and_have_uvs_and_inner_faces(self):
        names = [body["name"] for body in self.frames(struck(20))[-1] if body["name"] != "ball"]
        self.assertTrue(any("_dust_" in name for name in names))
        meshes, volume = triangles_by_node(self.folder / "shot.glb"), 0
        for name in names:
            triangles, parts = meshes[name]
            edges = collections.Counter()
            for corners in triangles:
                for k in range(3):
                    edges[corners[k].tobytes(), corners[k - 1].tobytes()] += 1
            self.assertTrue(all(edges[b, a] == count for (a, b), count in edges.items()), name)
            self.assertTrue(all("TEXCOORD_0" in part["attributes"] for part in parts), name)
            volume += np.linalg.det(triangles.astype(float)).sum() / 6
        self.assertEqual(len(meshes[names[0]][1]), 2)
        self.assertAlmostEqual(volume / np.prod(TILE), 1, 5)

    def test_pieces_break_again_and_cracks_emit(self):
        keys = struck(0, time={"duration": 0.1, "fps": 100})
        wall = box("wall", [0, 0, -0.3], (2, 2, 0.2), type="static", rotation={"axis": [1, 1, 0], "degrees": 15})
        tile, shot = keys["bodies"]
        keys["bodies"] = [{**tile, "velocity": [0, 0, -6]}, {**shot, "velocity": [0, 0, -14]}, wall]
        keys["particles"] = [{"name": "puffs", "type": "dust", "from": "breaks", "bodies": "tile"}]
        names = [body["name"] for body in self.frames(keys)[-1]]
        self.assertTrue(any(name.replace("_dust", "").count("_") == 2 for name in names), names)
        self.assertGreater(len(kiln.open_cache(self.folder / "shot.kiln").frame(3).points["puffs"]), 0)

    def test_a_shelf_breaks_under_the_load_that_beam_theory_gives(self):
        span, width, depth, strength = 0.2, 0.04, 0.008, 45e6
        breaking_mass = strength * 2 * width * depth**2 / (3 * span) / 9.81

        def pieces_under(mass):
            rod = {"type": "static", "shape": {"type": "capsule", "radius": 0.01, "length": 0.1}}
            rod["rotation"] = {"axis": [1, 0, 0], "degrees": 90}
            supports = [{"name": f"rod_{x}", "position": [x, -0.01, 0], **rod} for x in (-span / 2, span / 2)]
            glass = {"method": "peridynamic", "preset": "glass", "spacing": 0.002}
            shelf = box("shelf", [0, depth / 2, 0], (0.22, depth, width), fracture=glass)
            weight = box("weight", [0, depth + 0.005, 0], (0.008, 0.01, width), mass=mass)
            return len(self.baked(scene(*supports, shelf, weight, time={"duration": 0.04})).names) - 4

        self.assertEqual(pieces_under(0.7 * breaking_mass), 0)
        self.assertGreaterEqual(pieces_under(1.4 * breaking_mass), 2)

    def test_threads_and_a_resumed_bake_give_the_same_bytes(self):
        (self.folder / "scene.json").write_text(json.dumps({"kiln": 1, **struck(20)}, default=np.ndarray.tolist))

        def bake(output, *more):
            subprocess.run([PROGRAM, "bake", "scene.json", "-q", "-o", output, *more], cwd=self.folder, check=True)
            return (self.folder / output).read_bytes()

        whole = bake("a.kiln", "--threads", "1", "--checkpoint", "kept", "--checkpoint-every", "0")
        self.assertEqual(bake("b.kiln", "--threads", "3"), whole)
        max(self.folder.glob("kept-earlier-*")).replace(self.folder / "kept")
        self.assertEqual(bake("a.kiln", "--checkpoint", "kept", "--resume"), whole)

    def test_a_spacing_that_cannot_serve_is_refused_with_one_that_does(self):
        def tile(**keys):
            return scene(box("tile", [0, 0, 0], TILE, fracture={**GLASS, **keys}))

        for spacing, fault in ((0.01, "too coarse"), (1e-4, "too fine")):
            with self.refuses(f"spacing: this is {fault}") as raised:
                tile(spacing=spacing)
            tile(spacing=float(str(raised.exception).split("; use ")[1].split()[0]))
        for pattern, make in {
            "too thin": lambda: scene(box("foil", [0, 0, 0], (3, 3, 1e-3), fracture=GLASS)),
            "needs a preset": lambda: scene(box("a", [0, 0, 0], fracture={"method": "peridynamic"})),
            "the blow decides": lambda: tile(glue=1e6),
            "only a brittle body": lambda: scene(box("a", [0, 0, 0], fracture={"pieces": 3, "preset": "glass"})),
            "not dynamic": lambda: scene(FLOOR, box("a", [0, 0, 0], TILE, type="static", fracture=GLASS)),
            "only a bake finds cracks": lambda: kiln.World(tile()),
        }.items():
            with self.subTest(pattern), self.refuses(pattern):
                make()
