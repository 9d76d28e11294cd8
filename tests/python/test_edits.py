"""What a program can do and ask between steps, against answers that are known."""

import math

import kiln
import numpy as np
from library_cases import FLOOR, ROOT, Case, ball, box, row, scene

G = 9.81


def resting(*bodies, **more):
    world = kiln.World(scene(FLOOR, *bodies, **more))
    world.step(600)
    return world


class Pushing(Case):
    def test_impulses_and_forces_are_in_newtons_in_any_unit(self):
        for unit, per_metre in (("m", 1), ("cm", 100)):
            cube = box("cube", [0, 0, 0], [per_metre] * 3, mass=6)  # its moment of inertia is 1 kg m^2
            world = kiln.World(scene(cube, units=unit, gravity=[0, 0, 0]))
            world.apply_impulse("cube", [12, 0, 0], point=[0, 0.25 * per_metre, 0])
            world.step()
            self.assert_near(world.velocities[0], [2 * per_metre, 0, 0], 1e-9)
            self.assert_near(world.angular_velocities[0], [0, 0, -3], 1e-9)
            world.apply_force("cube", [0, 24, 0], torque=[0, 0, 6])
            world.step(300)
            world.step(300)
            self.assert_near(world.velocities[0] / per_metre, [2, 2, 0], 1e-9)
            self.assert_near(world.positions[0][1] / per_metre, 0.5 + 1, 1e-9)
            self.assert_near(world.angular_velocities[0], [0, 0, 0], 1e-9)

    def test_a_force_wakes_a_body_and_must_beat_friction(self):
        world = resting(box("crate", [0, 0.1, 0], (1, 0.2, 1), mass=10))
        self.assertTrue(row(world, "crate", "asleep"))
        world.apply_force("crate", [0.49 * 10 * G, 0, 0])
        world.step(600)
        self.assert_near(row(world, "crate")[0], 0, 1e-6)
        world.apply_force("crate", [0.7 * 10 * G, 0, 0])
        world.step(600)
        self.assert_near(row(world, "crate")[0], 0.2 * G / 2, 2e-3)

    def test_an_impulse_moves_a_glued_whole_by_its_mass(self):
        slab = box("slab", [0, 0, 0], (2, 1, 1), fracture={"pieces": 6, "glue": 1e9})
        world = kiln.World(scene(slab, gravity=[0, 0, 0]))
        for name in world.names:
            world.apply_impulse(name, [0, 0, 1000 / 6], point=[0, 0, 0])
        world.step(10)
        self.assert_near(world.velocities, [[0, 0, 0.5]] * 6, 1e-6)


class Driving(Case):
    def test_a_kinematic_body_arrives_and_pushes_a_sleeper(self):
        world = resting(box("crate", [0, 0.5, 0]), box("paddle", [-1.5, 0.6, 0], type="kinematic"))
        for tick in range(1, 121):
            world.move_to("paddle", [-1.5 + tick / 120, 0.6, 0])
            world.step(10)
        world.step(600)
        self.assert_near(row(world, "paddle"), [-0.5, 0.6, 0], 1e-12)
        slide = 0.5**2 / (2 * 0.5 * G)
        self.assert_near(row(world, "crate"), [0.5 + slide, 0.5, 0], 2e-3)

    def test_motors_take_speeds_and_targets(self):
        def hinge(name, x, motor):
            return {"name": name, "type": "hinge", "a": name, "anchor": [x, 0, 0], "axis": [0, 1, 0], "motor": motor}

        joints = [hinge("arm", 0, {"target": 0}), hinge("fan", 3, {"speed": 0, "max_torque": 1e4})]
        world = kiln.World(scene(box("arm", [0, 0, 0]), box("fan", [3, 0, 0]), joints=joints))
        world.step(600)
        saved = world.save()
        world.set_motor("arm", 90)
        world.set_motor("fan", 2)
        world.step(600)
        world.step(60)
        self.assert_near(row(world, "arm", "rotations"), [0, math.sqrt(0.5), 0, math.sqrt(0.5)], 1e-6)
        self.assert_near(row(world, "fan", "angular_velocities"), [0, 2, 0], 1e-6)
        world.restore(saved)
        world.step(60)
        self.assert_near(world.angular_velocities, np.zeros((2, 3)), 1e-9)


class AddingAndRemoving(Case):
    def test_an_added_body_falls_from_then_with_the_scenes_material_and_shape(self):
        tables = {"materials": {"springy": {"restitution": 1}}, "shapes": {"pea": {"type": "sphere", "radius": 0.1}}}
        world = resting(**tables)
        world.add({"name": "a_pea", "shape": "pea", "material": "springy", "position": [0, 2, 0]})
        self.assertEqual(world.names, ["floor", "a_pea"])
        self.assert_near(world.positions[1], [0, 2, 0], 0)
        world.step(300)
        self.assert_near(world.positions[1], [0, 2 - G / 8, 0], 1e-9)
        world.step(120)
        self.assertEqual([(e.kind, e.body, e.other) for e in world.events()], [("impact", "floor", "a_pea")])
        self.assertGreater(world.velocities[1][1], 2)

    def test_added_bodies_keep_the_scenes_groups(self):
        shelves = [
            box(name, [0, y, 0], (2, 0.1, 2), type="static", groups=[name]) for name, y in (("low", 1), ("high", 2))
        ]
        world = resting(*shelves)
        world.add(ball("ghost", [0, 3, 0], collides_with=["low"]))
        world.step(900)
        self.assert_near(row(world, "ghost")[1], 1.55, 1e-4)

    def test_an_added_static_body_holds_and_its_removal_lets_fall(self):
        world = kiln.World(scene(FLOOR, box("crate", [0, 3, 0])))
        world.step(30)
        world.add(box("table", [0, 1, 0], (2, 2, 2), type="static"))
        world.step(900)
        self.assert_near(row(world, "crate")[1], 2.5, 1e-4)
        self.assertTrue(row(world, "crate", "asleep"))
        world.remove("table")
        self.assertFalse(row(world, "table", "present"))
        world.step(300)
        self.assert_near(row(world, "crate")[1], 2.5 - G / 8, 1e-4)

    def test_what_rested_on_an_awake_body_falls_freely_when_that_goes(self):
        world = resting(box("low", [0, 0.5, 0]), box("top", [0, 1.5, 0]), sleep={"enabled": False})
        world.remove("low")
        world.step(120)
        self.assert_near(row(world, "top", "velocities"), [0, -G / 5, 0], 1e-5)

    def test_a_removed_body_can_be_placed_again(self):
        world = resting(box("crate", [0, 0.5, 0]), ball("shot", [5, 0.5, 0], mass=500))
        world.remove("shot")
        world.step(60)
        world.place("shot", [-3, 0.6, 0], velocity=[20, 0, 0])
        world.step(120)
        self.assertGreater(row(world, "crate")[0], 0.3)

    def test_adding_leaves_cloth_particles_and_liquid_as_they_were(self):
        for name, steps in (("tarpaulin", 30), ("campfire", 20)):
            of = kiln.load(ROOT / "scenes" / f"{name}.json", set={"solver.quality": "draft"})
            plain, grown = kiln.World(of), kiln.World(of)
            for world in (plain, grown):
                world.step(steps)
            grown.add(ball("far", [90, 90, 90]))
            for world in (plain, grown):
                world.step(5)
            for key, points in plain.points().items():
                np.testing.assert_array_equal(grown.points()[key], points)

    def test_edits_that_do_not_suit_are_refused_with_the_fix(self):
        glued = box("wall", [5, 0.5, 0], fracture={"pieces": 2, "glue": 1e6})
        world = resting(box("crate", [0, 0.5, 0]), glued, ball("late", [0, 9, 0], appear_time=5))
        digest = world.digest()
        for pattern, edit in {
            'did you mean "crate"': lambda: world.apply_impulse("crat", [1, 0, 0]),
            "not dynamic": lambda: world.apply_force("floor", [1, 0, 0]),
            "not kinematic": lambda: world.move_to("crate", [1, 0, 0]),
            "not finite": lambda: world.apply_impulse("crate", [math.nan, 0, 0]),
            "expected 3 numbers": lambda: world.apply_impulse("crate", [1, 0]),
            "not zero": lambda: world.place("crate", rotation=[0, 0, 0, 0]),
            "is static": lambda: world.place("floor", [0, 1, 0]),
            "has glue": lambda: world.place(world.names[-1]),
            "appear at 5 s": lambda: world.remove("late"),
            "no joint": lambda: world.set_motor("axle", 1),
            "already a body": lambda: world.add(box("crate", [0, 5, 0])),
            "the added body.*size": lambda: world.add(box("new", [0, 5, 0], (1, -1, 1))),
            "one plain body": lambda: world.add(box("new", [0, 5, 0], fracture={"pieces": 3})),
            "no keys or times": lambda: world.add(box("new", [0, 5, 0], vanish_time=9)),
            "to go back, restore": lambda: world.step(-1),
        }.items():
            with self.subTest(pattern), self.refuses(pattern):
                edit()
        self.assertEqual(world.digest(), digest)


class Asking(Case):
    def test_rays_meet_each_kind_of_shape(self):
        (self.folder / "roof.obj").write_text("v -1 0 -1\nv 1 0 -1\nv 0 1 1\nf 1 2 3\n")
        shapes = {
            "sphere": ({"type": "sphere", "radius": 0.5}, 0.4, [0.6, 0.8, 0]),
            "box": ({"type": "box", "size": [1, 2, 1]}, 1, [0, 1, 0]),
            "cylinder": ({"type": "cylinder", "radius": 0.5, "height": 1}, 0.5, [0, 1, 0]),
            "sheet": ({"type": "mesh", "file": self.folder / "roof.obj"}, 0.5, [0, 2 / 5**0.5, -1 / 5**0.5]),
        }
        for name, (shape, top, normal) in shapes.items():
            world = kiln.World(scene(FLOOR, {"name": name, "type": "static", "shape": shape, "position": [0, 3, 0]}))
            hit = world.cast_ray([0.3, 10, 0], [0, -2, 0])
            self.assertEqual(hit.body, name)
            self.assert_near([hit.distance, *hit.point, *hit.normal], [7 - top, 0.3, 3 + top, 0, *normal], 1e-6)
            self.assertEqual(world.cast_ray([0.3, 10, 0], [0, -1, 0], ignore=name)[:2], ("floor", 10))
            self.assertIsNone(world.cast_ray([0.3, 10, 0], [0, -1, 0], reach=5))
            self.assertIsNone(world.cast_ray([3, 10, 0], [0, 1, 0]))

    def test_a_ray_leaves_the_body_that_it_starts_in_and_sees_where_bodies_are_now(self):
        world = kiln.World(scene(FLOOR, ball("ball", [0, 5, 0])))
        world.step(300)
        self.assert_near(world.cast_ray(row(world, "ball"), [0, -1, 0]).distance, 5 - G / 8, 1e-9)
        self.assert_near(world.cast_ray([0, 0.1, 0], [0, 1, 0]).point[1], 4.5 - G / 8, 1e-6)

    def test_a_swept_shape_stops_where_it_touches(self):
        world = resting(box("crate", [0, 0.5, 0]))
        sphere, cube = {"type": "sphere", "radius": 0.5}, {"type": "box", "size": [1, 1, 1]}
        hit = world.sweep(sphere, [-5, 1.3, 0], [1, 0, 0])
        self.assert_near([hit.distance, *hit.point, *hit.normal], [4.1, -0.5, 1, 0, -0.8, 0.6, 0], 1e-4)
        turned = [0, math.sin(math.pi / 8), 0, math.cos(math.pi / 8)]
        hit = world.sweep(cube, [-5, 0.5, 0], [1, 0, 0], rotation=turned)  # along the floor, which it touches
        self.assertEqual(hit.body, "crate")
        self.assert_near(hit.distance, 4.5 - math.sqrt(0.5), 1e-4)
        self.assertIsNone(world.sweep(sphere, [-5, 1.51, 0], [1, 0, 0]))
        self.assertEqual(world.sweep(sphere, [-5, 2, 0], [0, -1, 0])[:2], ("floor", 1.5))

    def test_contacts_carry_the_weight(self):
        world = resting(box("crate", [0, 50, 0], (100, 100, 100), mass=10), units="cm")
        contacts = world.contacts()
        self.assertEqual({contact[:2] for contact in contacts}, {("crate", "floor")})
        self.assert_near(np.sum([contact.force for contact in contacts], axis=0), [0, -10 * G, 0], 1e-2)
        self.assert_near([contact.point[1] for contact in contacts], 0, 1e-3)

    def test_a_filter_makes_a_platform_that_holds_from_above_only(self):
        platform = box("platform", [0, 2, 0], (3, 0.2, 3), type="static")
        world = kiln.World(scene(FLOOR, platform, ball("hero", [0, 0.5, 0], velocity=[0, 8, 0])))
        world.contact_filter = lambda near: near.b != "platform" or (near.normal[1] < 0 and near.gap > -0.01)
        world.step(480)
        self.assert_near(row(world, "hero")[1], 0.5 + 8 * 0.8 - G * 0.32, 1e-6)
        world.step(900)
        self.assert_near(row(world, "hero")[1], 2.6, 1e-4)
