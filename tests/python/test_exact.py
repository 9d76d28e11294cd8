"""Stepping gives the bits of a bake, and a saved world goes on to the same bits."""

import subprocess
import sys

import kiln
from library_cases import FLOOR, ROOT, Case, ball, box, heap, scene

# Examples of each kind of simulation, and the seconds in which something happens in them.
EXAMPLES = {"pyramid": 0.2, "ragdoll": 0.4, "flag": 0.08, "campfire": 0.2, "dam_break": 0.04}


def example(name, **settings):
    timing = {"time.duration": EXAMPLES[name], "time.fps": 25, "time.pre_roll": 0}
    return kiln.load(ROOT / "scenes" / f"{name}.json", set={**timing, **settings})


def glued_wall():
    wall = box("wall", [0, 1, 0], (2, 2, 0.3), fracture={"pieces": 12, "glue": 2e4})
    return scene(FLOOR, wall, ball("ball", [0, 1, 2], 0.3, velocity=[0, 0, -12]), time={"duration": 0.6})


class Stepping(Case):
    def assert_steps_as_it_bakes(self, of):
        cache, world = self.baked(of), kiln.World(of)
        self.assertEqual(world.names, cache.names)
        for number in cache.frames:
            world.step(round((number - cache.frames[0]) * world.step_rate / cache.fps) - world.steps)
            self.assert_shows(world, cache.frame(number))

    def test_a_heap_at_each_quality(self):
        for quality in ("draft", "film"):
            with self.subTest(quality):
                self.assert_steps_as_it_bakes(heap(solver={"quality": quality}, time={"duration": 2, "fps": 24}))

    def test_the_examples(self):
        for name in EXAMPLES:
            with self.subTest(name):
                self.assert_steps_as_it_bakes(example(name, **{"solver.step_rate": 200}))

    def test_glue_that_breaks(self):
        self.assert_steps_as_it_bakes(glued_wall())

    def test_an_impulse_is_that_of_a_scene(self):
        kick = {"type": "impulse", "body": "crate_2", "time": 1, "impulse": [900, 300, 0]}
        world = kiln.World(heap())
        world.step(600)
        world.apply_impulse("crate_2", kick["impulse"])
        world.step(600)
        self.assert_shows(world, self.baked(heap(forces=[kick], time={"duration": 2})).frame(51))

    def test_neither_looking_nor_threads_nor_the_size_of_calls_change_a_bit(self):
        plain, watched = kiln.World(heap(), threads=1), kiln.World(heap(), threads=3)
        watched.contact_filter = lambda contact: True
        plain.step(700)
        for _ in range(100):
            watched.step(7)
            watched.cast_ray([0, 20, 0], [0, -1, 0])
            watched.contacts()
            watched.save()
        self.assertEqual(watched.digest(), plain.digest())


class Saving(Case):
    def test_each_kind_of_scene_goes_on_alike(self):
        for name, of in [*((name, example(name)) for name in EXAMPLES), ("glue", glued_wall())]:
            with self.subTest(name):
                world, other = kiln.World(of), kiln.World(of)
                steps = round(EXAMPLES.get(name, 0.3) * world.step_rate / 2)
                world.step(steps)
                saved, before = world.save(), world.digest()
                world.step(steps)
                after = world.digest()
                self.assertNotEqual(before, after)
                for restored in (world, other):
                    restored.restore(saved)
                    self.assertEqual(restored.digest(), before)
                    restored.step(steps)
                    self.assertEqual(restored.digest(), after)

    def test_edits_are_rolled_back_and_waiting_ones_are_kept(self):
        of = heap(box("paddle", [3, 0.5, 0], type="kinematic"))
        world, plain = kiln.World(of), kiln.World(of)
        for one in (world, plain):
            one.step(300)
            one.apply_impulse("crate_1", [500, 0, 0])
        saved = world.save()
        world.add(ball("late", [0, 9, 0]))
        world.move_to("paddle", [0, 0.5, 2])
        world.remove("crate_5")
        world.user_data = b"score"
        world.step(200)
        world.restore(saved)
        self.assertEqual((world.names, world.user_data), (plain.names, b""))
        for one in (world, plain):
            one.step(400)
        self.assertEqual(world.digest(), plain.digest())

    def test_in_another_process(self):
        file = ROOT / "scripts/examples/python/sumo.json"
        world = kiln.World(kiln.load(file))
        world.add(box("late", [0.1, 2, 0], material="wood"))
        world.apply_impulse("player_0", [200, 0, 0])
        world.step(300)
        saved = world.save()
        world.step(300)
        script = (
            "import kiln, sys; world = kiln.World(kiln.load(sys.argv[1])); world.restore(sys.stdin.buffer.read()); "
            "world.step(300); print(world.digest())"
        )
        printed = subprocess.run([sys.executable, "-c", script, file], input=saved, capture_output=True, check=True)
        self.assertEqual(printed.stdout.decode().strip(), world.digest())

    def test_damaged_and_foreign_bytes_are_refused_and_change_nothing(self):
        world = kiln.World(heap())
        world.step(300)
        saved, digest = world.save(), world.digest()
        for at in range(8, len(saved), len(saved) // 50):
            with self.refuses("damaged"):
                world.restore(saved[:at] + bytes([saved[at] ^ 4]) + saved[at + 1 :])
            with self.refuses("damaged"):
                world.restore(saved[:at])
        for foreign in (heap(gravity=[0, -9.8, 0]), heap(solver={"quality": "draft"})):
            with self.refuses("another scene"):
                world.restore(kiln.World(foreign).save())
        with self.refuses("not a saved world"):
            world.restore(b"")
        self.assertEqual(world.digest(), digest)

    def test_a_world_whose_step_failed_can_be_restored(self):
        world = kiln.World(heap())
        saved = world.save()
        world.apply_impulse("crate_0", [1e308, 0, 0])
        with self.assertRaisesRegex(kiln.RunError, "crate_0"):
            world.step(10)
        with self.assertRaisesRegex(kiln.RunError, "must be restored"):
            world.step()
        world.restore(saved)
        fresh = kiln.World(heap())
        for one in (world, fresh):
            one.step(400)
        self.assertEqual(world.digest(), fresh.digest())
