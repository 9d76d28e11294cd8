"""The logic of scripts/measuring. No engine is run."""

import argparse
import contextlib
import io
import math
import unittest
from dataclasses import replace
from pathlib import Path

from measuring import benchmark, command
from measuring.answers import bounce_height, pendulum_period
from measuring.bench import Bench
from measuring.cases import CASES
from measuring.engines import Cost, Engines, RunFailed, cost_of
from measuring.scenes import SCENES
from measuring.shots import SHOTS
from measuring.tables import Table
from measuring.trial import Sample, read_tracks
from measuring.vectors import rotated, turn_about, unrotated

COST = Cost(loading=1, stepping=8, whole=10, cpu_share=1, megabytes=50, steps=100, bodies=1000, awake_at_end=3)


class ScriptedBench(Bench):
    """Takes its costs from a function of the engine and the job."""

    def __init__(self, script, repeats=1, longest=math.inf):
        engines = Engines(["kiln", "jolt", "bullet"], Path(), Path())
        super().__init__(engines, ["smash"], ["column"], repeats, longest, None, [])
        self.files = {name: (Path(), {"duration": 2 if name == "pile_100k" else 4}) for name in SCENES | SHOTS}
        self.script, self.runs = script, []

    def run_once(self, engine, job):
        self.runs.append((engine, job))
        return self.script(engine, job)

    def inspection(self, engine, job):
        return {"deepest_overlap": 0.004, "last_overlap": 0.002, "tunnelled": 1, "lost": 0}


class Costs(unittest.TestCase):
    def test_stepping_leaves_out_loading_and_output(self):
        stages = {"set_up": 1, "collision": 2, "solve": 4, "output": 0.5}
        report = {"wall_seconds": {"total": 10, "stages": stages}, "steps": 1, "bodies": 1, "awake_at_end": 0}
        busy = cost_of(report, whole=10.25, cpu=5, kilobytes=2048)
        self.assertEqual((busy.loading, busy.stepping, busy.remainder, busy.megabytes), (3.5, 6, 0.75, 2))
        self.assertEqual(busy.stepping_cpu, 3)
        self.assertEqual(cost_of(report, whole=10.25, cpu=10.2, kilobytes=1).stepping_cpu, 6)

    def test_the_median_repeat_is_kept_and_shared_between_tables(self):
        times = iter([5, 3, 4])
        bench = ScriptedBench(lambda engine, job: replace(COST, stepping=next(times)), repeats=3)
        self.assertEqual([bench.cost("kiln", bench.job("smash")).stepping for _ in range(2)], [4, 4])

    def test_engines_take_turns(self):
        bench = ScriptedBench(lambda engine, job: COST, repeats=2)
        benchmark.speed(bench, "draft")
        self.assertEqual([engine for engine, _ in bench.runs], ["kiln", "jolt", "bullet"] * 2)


class Rows(unittest.TestCase):
    def test_times_are_over_jolts_and_a_failure_is_reported(self):
        def script(engine, job):
            if engine == "bullet":
                raise RunFailed("out of memory")
            return replace(COST, stepping=2 if engine == "kiln" else 8)

        bench = ScriptedBench(script, longest=0.5)
        table = benchmark.speed(bench, "draft")
        self.assertEqual(table.rows[0], ["smash, 0.5 s", "kiln", 2, 0.25, 50, 4, 2, 1, 0, 3])
        self.assertEqual(len(table.rows), 2)
        self.assertRegex(bench.failures[0], "bullet on smash.*out of memory")

    def test_scaling_compares_the_same_seconds_for_each_body(self):
        large = replace(COST, stepping=120, bodies=10_000)
        bench = ScriptedBench(lambda engine, job: large if job.scene == "pile_100k" else COST)
        for found, expected in zip(benchmark.scaling(bench).rows[0][1:], [80, 120, 1.5], strict=True):
            self.assertAlmostEqual(found, expected)
        self.assertEqual({job.seconds for _, job in bench.runs}, {2})

    def test_threads_go_by_the_wall_clock_of_the_whole_bake(self):
        bench = ScriptedBench(lambda engine, job: replace(COST, whole=8 / job.threads, cpu_share=0.5 * job.threads))
        self.assertEqual(benchmark.threads(bench).rows[0], ["pile_10k, draft", 8, 4, 2])
        self.assertEqual({job.output for _, job in bench.runs}, {"usda"})

    def test_a_shot_is_set_against_pile_1k(self):
        shot = replace(COST, stepping=4, whole=5, bodies=250, deepest_overlap=0.002)
        bench = ScriptedBench(lambda engine, job: shot if job.scene == "column" else COST)
        self.assertEqual(benchmark.shots(bench).rows[0], ["column, 4 s", "film", 5, 0.625, 2, 2])

    def test_markdown(self):
        table = Table("T", ["a", "b", "c", "d", "e"], [["x|y", None, 12345.6, 0.0000123456, 650]])
        self.assertEqual(table.markdown().splitlines()[-1], "| x\\|y | - | 12,346 | 1.23e-5 | 650 |")

    def test_an_unknown_name_lists_the_known_ones(self):
        parser, message = argparse.ArgumentParser(), io.StringIO()
        command.add_choice(parser, "--rows", ["draft", "film"], ["draft"])
        self.assertEqual(parser.parse_args(["--rows", "film, draft,film"]).rows, ["film", "draft"])
        with contextlib.redirect_stderr(message), self.assertRaises(SystemExit):
            parser.parse_args(["--rows", "flim"])
        self.assertIn("'flim'; use any of draft, film", message.getvalue())


class Scenes(unittest.TestCase):
    def test_counts(self):
        for name, moving in {"smash": 651, "pile_1k": 1000, "rockfall": 1024, "chains": 2000, "level": 10_000}.items():
            names = {body["name"] for body in SCENES[name]()["bodies"] if "type" not in body}
            self.assertEqual(len(names), moving, name)

    def test_the_building_has_20000_pieces(self):
        self.assertGreaterEqual(len(SHOTS["building"]()["bodies"]), 20_001)

    def test_the_shots_meshes_are_closed(self):
        for name in ("column", "nut"):
            for body in SHOTS[name]()["bodies"]:
                edges = [(t[k - 1], t[k]) for t in body["shape"].get("triangles", []) for k in range(3)]
                self.assertEqual(sorted(edges), sorted((b, a) for a, b in set(edges)), body["name"])

    def test_a_scene_is_the_same_each_time(self):
        self.assertEqual(SCENES["pile_100"](), SCENES["pile_100"]())


class Answers(unittest.TestCase):
    def test_bounces_peak_at_the_square_of_the_restitution_and_end(self):
        fall = math.sqrt(2 * 2 / 9.81)
        for falls, height in ((0, 2), (1, 0), (1.5, 0.5), (2, 0), (2.25, 0.125), (3.1, 0)):
            self.assertAlmostEqual(bounce_height(2, 0.5, falls * fall), height)

    def test_a_right_angle_lengthens_the_period_by_18_percent(self):
        self.assertAlmostEqual(pendulum_period(9.81, math.pi / 2) / (2 * math.pi), 1.1803405990)

    def test_rotations_are_right_handed(self):
        quarter = turn_about((0, 0, 2), math.pi / 2)
        self.assertAlmostEqual(math.dist(rotated(quarter, (1, 0, 0)), (0, 1, 0)), 0)
        self.assertAlmostEqual(math.dist(unrotated(quarter, (1, 0, 0)), (0, -1, 0)), 0)

    def test_a_case_reports_the_error_that_a_bake_has(self):
        class Low:
            def tracks(self, scene):
                return {"it": [Sample(1, (9, 12 - 9.81 / 2 - 0.003, 0), (0, 0, 0, 1), (0, 0, 0), (0, 0, 0))]}

        self.assertAlmostEqual(CASES["throw"].measure(Low()), 3)

    def test_csv_columns(self):
        header = "frame,time,body,px,py,pz,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz,asleep"
        tracks = read_tracks([header, '1,0.5,"a,b",1,2,3,0,0,0,1,4,5,6,7,8,9,0'])
        self.assertEqual(tracks, {"a,b": [Sample(0.5, [1, 2, 3], [0, 0, 0, 1], [4, 5, 6], [7, 8, 9])]})
