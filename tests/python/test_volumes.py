"""The air, from a scene to its .vdb files. tests/readers/test_volumes.py has other programs read them."""

import json
import signal
import subprocess

import kiln
from library_cases import FLOOR, PROGRAM, Case

SMOKE = {"name": "smoke", "type": "smoke", "position": [0, 0.5, 0]}
SCENE = {
    "kiln": 1,
    "time": {"fps": 10, "duration": 0.3},
    "air": {"cell_size": 0.1},
    "bodies": [FLOOR],
    "particles": [SMOKE],
}
NAMES = ["a.01.vdb", "a.02.vdb", "a.03.vdb", "a.04.vdb"]
BAKE = ("bake", "scene.json")


class Volumes(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "scene.json").write_text(json.dumps(SCENE))

    def kiln(self, *words, status=0):
        done = subprocess.run([PROGRAM, *words], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def files(self, pattern="*.vdb"):
        return {path.name: path.read_bytes() for path in sorted(self.folder.glob(pattern))}

    def test_a_bake_an_export_and_the_library_write_the_same_bytes(self):
        said = self.kiln(*BAKE, "-o", "a.##.vdb", "-o", "a.kiln", "--threads", "1")
        self.assertIn("wrote the sequence a.##.vdb", said)
        self.assertNotIn("leaves out", said)
        first = self.files()
        self.assertEqual(list(first), NAMES)
        self.assertEqual(len({data[21:57] for data in first.values()}), len(NAMES), "each has its own UUID")
        self.kiln(*BAKE, "-o", "b.##.vdb", "--threads", "2")
        self.kiln("export", "a.kiln", "-o", "c.##.vdb")
        kiln.bake(kiln.load(self.folder / "scene.json"), self.folder / "d.##.vdb")
        for other in "bcd":
            self.assertEqual(list(self.files(f"{other}.*").values()), list(first.values()), other)
        self.kiln("export", "a.kiln", "--frames", "3-3", "-o", "one.vdb")
        self.assertEqual((self.folder / "one.vdb").read_bytes(), first["a.03.vdb"])

    def test_a_resumed_bake_writes_the_same_bytes(self):
        self.kiln(*BAKE, "-o", "a.##.vdb")
        self.kiln(*BAKE, "-o", "b.##.vdb", "--duration", "0.2", "--checkpoint", "saved")
        self.assertIn("resum", self.kiln(*BAKE, "-o", "b.##.vdb", "--checkpoint", "saved", "--resume"))
        self.assertEqual(list(self.files("b.*").values()), list(self.files("a.*").values()))

    def test_info_describes_the_air(self):
        self.kiln(*BAKE, "-o", "a.kiln")
        air = json.loads(self.kiln("info", "--json", "a.kiln"))["air"]
        self.assertEqual(air["cell_size"], 0.1)
        self.assertGreaterEqual(air["most_cells"], 512)

    def test_what_cannot_be_written_is_refused_and_leaves_nothing(self):
        (self.folder / "still.json").write_text(json.dumps({"kiln": 1, "time": SCENE["time"], "bodies": [FLOOR]}))
        (self.folder / "in.3.vdb").symlink_to("scene.json")
        (self.folder / "folder.3.vdb").mkdir()
        before = set(self.folder.iterdir())
        for words, reason in (
            (("bake", "still.json", "-o", "a.#.vdb"), "this shot has none"),
            ((*BAKE, "-o", "a.vdb"), "a.####.vdb"),
            ((*BAKE, "-o", "a.#.vdb", "--loop", "0.1"), "--loop cannot blend the air"),
            ((*BAKE, "-o", "a.#.vdb", "--observer", "floor", "--light-speed", "9"), "cannot hold an observer's view"),
            ((*BAKE, "-o", "in.#.vdb"), "it is an input"),
            ((*BAKE, "-o", "folder.#.vdb"), "it is a folder"),
        ):
            self.assertIn(reason, self.kiln(*words, status=2))
            self.assertEqual(set(self.folder.iterdir()), before)

    def test_a_looped_cache_says_that_it_has_no_air(self):
        self.assertIn("leaves out the air", self.kiln(*BAKE, "-o", "a.kiln", "--loop", "0.1"))
        self.assertNotIn("air", json.loads(self.kiln("info", "--json", "a.kiln")))

    def test_a_stopped_bake_leaves_the_earlier_sequence(self):
        self.kiln(*BAKE, "-o", "a.##.vdb")
        before = self.files("*")
        words = [PROGRAM, *BAKE, "-o", "a.##.vdb", "-o", "pipe.kiln", "--duration", "1000", "--no-checkpoint"]
        (self.folder / "pipe.kiln").symlink_to("/dev/stdout")
        words += ["--set", "air.cell_size=0.08"]
        with subprocess.Popen(words, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            process.stdout.read(1)  # the cache's buffer takes many frames to fill
            process.terminate()
            process.communicate()
        self.assertEqual(process.returncode, -signal.SIGTERM)
        (self.folder / "pipe.kiln").unlink()
        self.assertEqual(self.files("*"), before)

    def test_if_stale_checks_every_file(self):
        words = (*BAKE, "--if-stale", "-o", "a.##.vdb")
        self.kiln(*words)
        whole = self.files()
        self.assertIn("nothing to bake", self.kiln(*words))
        (self.folder / "a.03.vdb").unlink()
        self.assertIn("a.03.vdb does not exist", self.kiln(*words))
        (self.folder / "a.02.vdb").write_bytes(b"painted over")
        self.assertIn("it changed after it was baked", self.kiln(*words))
        self.assertEqual(self.files(), whole)

    def test_a_layer_refers_to_the_volumes_of_its_own_command(self):
        for name in ("usd", "v@1"):
            (self.folder / name).mkdir()
        layer, words = self.folder / "usd" / "a.usda", (*BAKE, "--if-stale", "-o", "usd/a.usda")
        self.kiln(*words, "-o", "v@1/a.##.vdb")
        self.assertIn("3: @@@../v@1/a.03.vdb@@@", layer.read_text())
        self.assertIn("is stale", self.kiln(*words))
        self.assertNotIn("Volume", layer.read_text())
