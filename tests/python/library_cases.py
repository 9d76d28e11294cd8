"""What the tests of the Python package share."""

import tempfile
import unittest
import warnings
from pathlib import Path

import kiln
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(kiln.__file__).resolve().parents[2] / "kiln"
FLOOR = {"name": "floor", "type": "static", "shape": {"type": "plane"}}
ARRAYS = ("positions", "velocities", "angular_velocities", "asleep", "present")


def box(name, position, size=(1, 1, 1), **more):
    return {"name": name, "shape": {"type": "box", "size": size}, "position": position, **more}


def ball(name, position, radius=0.5, **more):
    return {"name": name, "shape": {"type": "sphere", "radius": radius}, "position": position, **more}


def scene(*bodies, **more):
    return kiln.Scene({"bodies": bodies, **more})


def heap(*others, **more):
    """Chaotic, so that any wrong bit grows."""
    places = [[0.3 * (i % 3), 0.7 + 1.3 * i, 0.2 * (i % 2)] for i in range(6)]
    crates = [box(f"crate_{5 - i}", place, angular_velocity=[1, i, 0]) for i, place in enumerate(places)]
    return scene(FLOOR, *crates, *others, **more)


def row(world, name, array="positions"):
    return getattr(world, array)[world.names.index(name)]


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore", kiln.KilnWarning)

    def baked(self, of, **options):
        kiln.bake(of, self.folder / "shot.kiln", **options)
        return kiln.open_cache(self.folder / "shot.kiln")

    def assert_near(self, found, wanted, within):
        np.testing.assert_allclose(found, wanted, rtol=0, atol=within)

    def assert_shows(self, world, frame):
        """Bit for bit, but for the sign of a quaternion."""
        for name in ARRAYS:
            np.testing.assert_array_equal(getattr(world, name), getattr(frame, name), f"{name} at step {world.steps}")
        np.testing.assert_array_equal(abs(world.rotations), abs(frame.rotations))
        self.assertEqual(world.points().keys(), frame.points.keys())
        for name, points in world.points().items():
            np.testing.assert_array_equal(points, frame.points[name], name)

    def refuses(self, pattern):
        return self.assertRaisesRegex(kiln.InputError, pattern)
