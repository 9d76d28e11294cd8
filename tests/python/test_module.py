"""The package as Python code meets it: jobs, errors, threads, signals and misuse."""

import contextlib
import gc
import inspect
import math
import signal
import subprocess
import sys
import threading
import weakref

import kiln
import numpy as np
from library_cases import FLOOR, PROGRAM, ROOT, Case, ball, box, heap, scene

ENDLESS = """
import kiln, sys, threading
ball = {"name": "ball", "shape": {"type": "sphere", "radius": 1}}
scene = kiln.Scene({"bodies": [ball], "gravity": [0, 0, 0], "sleep": {"enabled": False}, "time": {"duration": 1e5}})
"""


class Jobs(Case):
    def test_a_bake_has_the_commands_bytes(self):
        file = ROOT / "scenes/pyramid.json"
        seen = []
        outputs = [self.folder / "a.kiln", self.folder / "a.usda"]
        of = kiln.load(file, set={"time.duration": 0.2})
        result = kiln.bake(of, *outputs, usd_layout="instancer", progress=seen.append)
        words = [PROGRAM, "bake", file, "--duration", "0.2", "--usd-layout", "instancer", "-q"]
        subprocess.run([*words, "-o", "b.kiln", "-o", "b.usda"], check=True, cwd=self.folder)
        for output in outputs:
            self.assertEqual(output.read_bytes(), output.with_stem("b").read_bytes())
        self.assertEqual((result.failures, seen[-1], seen), ([], 1, sorted(seen)))
        self.assertIn("warnings", result.report)

    def test_a_settled_state_starts_a_world_asleep(self):
        keys = {"bodies": [FLOOR, box("crate", [0, 2, 0])]}
        self.assertEqual(kiln.settle(kiln.Scene(keys), self.folder / "rest.json").failures, [])
        world = kiln.World(kiln.Scene(keys, state=self.folder / "rest.json"))
        self.assertTrue(world.asleep[0])
        self.assert_near(world.positions[0], [0, 0.5, 0], 1e-4)
        falling = kiln.settle(scene(ball("stone", [0, 0, 0]), solver={"quality": "draft"}), self.folder / "no.json")
        self.assertEqual(falling.failures, ['"stone" did not come to rest in 60 s'])
        self.assertFalse((self.folder / "no.json").exists())

    def test_bad_input_has_the_commands_message(self):
        file = self.folder / "bad.json"
        file.write_text('{"kiln": 1,\n "bodies": [{"name": "a", "shape": {"type": "spere"}}]}')
        said = subprocess.run([PROGRAM, "check", file], capture_output=True, text=True).stderr
        with self.refuses("bad.json:2: .*sphere") as raised:
            kiln.load(file)
        self.assertIn(str(raised.exception), said)

    def test_a_cache_has_sub_frames_and_names_its_range(self):
        timing = {"duration": 0.4, "start_frame": 1001, "samples_per_frame": 2}
        cache = self.baked(scene(ball("ball", [0, 0, 0]), time=timing))
        self.assertEqual(cache.frames, range(1001, 1012))
        self.assert_near(cache.frame(1003.5).positions, [[0, -9.81 * 0.1**2 / 2, 0]], 1e-12)
        for number in (1000, 1011.5, 1001.3, math.nan):
            with self.refuses("frames 1001 to 1011"):
                cache.frame(number)

    def test_a_notebook_gets_the_preview_with_names_as_text(self):
        result = kiln.bake(scene(ball('"><b>', [0, 0, 0]), time={"duration": 0.1}), self.folder / "a.kiln")
        page = result._repr_html_()
        self.assertRegex(page, r'\A<iframe srcdoc="[^"<>]*" sandbox="allow-scripts"[^<>]*></iframe>\Z')
        self.assertIn("&lt;canvas", page)

    def test_a_warning_of_the_engine_is_one_of_pythons(self):
        world = kiln.World(scene(FLOOR, box("sunk", [0, 0.3, 0])))
        with self.assertWarnsRegex(kiln.KilnWarning, "inside each other"):
            world.step()


class Interpreter(Case):
    def test_ctrl_c_stops_a_step_and_a_bake_and_leaves_no_file(self):
        for work in ("kiln.World(scene).step(10**9)", "kiln.bake(scene, 'shot.kiln')"):
            # The timer's thread can only run, and print, if the work has released the GIL.
            script = ENDLESS + f"threading.Timer(0.3, print, ['working'], {{'flush': True}}).start()\n{work}"
            options = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
            with subprocess.Popen([sys.executable, "-c", script], **options) as process:
                self.assertEqual(process.stdout.readline(), "working\n")
                process.send_signal(signal.SIGINT)
                self.assertIn("KeyboardInterrupt", process.communicate(timeout=60)[1])
            self.assertEqual([*self.folder.iterdir()], [])

    def test_it_exits_cleanly_while_a_daemon_steps(self):
        script = ENDLESS + "import time\nworld = kiln.World(scene)\n"
        script += "threading.Thread(target=lambda: [world.step(9) for _ in range(10**9)], daemon=True).start()\n"
        ended = subprocess.run([sys.executable, "-c", script + "time.sleep(0.2)"], capture_output=True, timeout=60)
        self.assertEqual((ended.returncode, ended.stderr), (0, b""))

    def test_threads_take_turns_with_one_world(self):
        shared, alone = kiln.World(heap()), kiln.World(heap())

        def work():
            for _ in range(50):
                shared.step(3)
                shared.cast_ray([0, 20, 0], [0, -1, 0])

        threads = [threading.Thread(target=work) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        alone.step(600)
        self.assertEqual(shared.digest(), alone.digest())

    def test_a_filter_that_fails_or_uses_the_world_leaves_it_sound(self):
        world, plain = kiln.World(heap()), kiln.World(heap())
        saved = world.save()
        for error, callback in (
            (ZeroDivisionError, lambda contact: 1 / 0),
            (kiln.InputError, lambda contact: None),
            (kiln.InputError, lambda contact: world.step()),
            (kiln.InputError, lambda contact: world.restore(saved)),
            (kiln.InputError, lambda contact: world.add(ball("new", [0, 0, 0]))),
        ):
            world.contact_filter = callback
            with self.assertRaises(error):
                world.step(600)
        plain.step(world.steps)
        self.assertEqual(world.digest(), plain.digest())

    def test_a_world_in_a_cycle_is_collected_and_its_arrays_outlive_it(self):
        world = kiln.World(heap())
        world.contact_filter = lambda contact, kept=world: True
        positions, copy, alive = world.positions, world.positions.copy(), weakref.ref(world)
        del world
        gc.collect()
        self.assertIsNone(alive())
        np.testing.assert_array_equal(positions, copy)
        with self.assertRaises(ValueError):
            positions[0] = 0

    def test_any_argument_gives_a_result_or_an_exception_and_all_has_a_docstring(self):
        self.enterContext(contextlib.chdir(self.folder))
        odd = [None, -1, 3, math.nan, math.inf, "", "crate_0", "\0", "\ud800", b"", [], [1, 2, 3], [1e300] * 3, {}]
        of = heap(time={"duration": 0.04})
        world = kiln.World(of, record=True)
        saved = world.save()
        game = kiln.Lockstep(kiln.World(of), lambda *_: None, player=0)
        calls = 0
        for owner in (kiln, of, world, game, self.baked(of)):
            for name in [name for name in dir(owner) if not name.startswith("_") and name != "contact_filter"]:
                member = getattr(owner if owner is kiln else type(owner), name)
                self.assertTrue(member.__doc__, name)
                if not callable(member) or (inspect.isclass(member) and issubclass(member, BaseException)):
                    continue
                for arguments in [(a, b, b)[:count] for a in [*odd, of] for b in odd for count in (1, 2, 3)]:
                    calls += 1
                    try:
                        getattr(owner, name)(*arguments)
                    except (TypeError, ValueError, kiln.RunError):
                        pass
                world.restore(saved)
        self.assertGreater(calls, 10000)
