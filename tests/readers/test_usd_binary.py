"""A crate holds just what the text does."""

import os
import unittest
from pathlib import Path

import test_characters
from bakes import bakes, run
from point_bakes import point_bakes
from pxr import Sdf
from textured_bake import textured_bake


class UsdBinaryTest(unittest.TestCase):
    def assert_same_content(self, text: Path, binary: Path) -> None:
        self.assertTrue(binary.read_bytes().startswith(b"PXR-USDC"))
        read = [Sdf.Layer.OpenAsAnonymous(str(path)).ExportToString() for path in (text, binary)]
        self.assertTrue(read[0] == read[1].replace(f"@./{binary.name}.", f"@./{text.name}."), binary)

    def test_every_kind_of_prim(self) -> None:
        rigid = bakes()[1].export
        for name, export, *options in (
            ("xforms", rigid),
            ("reduced", rigid, "--reduce-keys", "0.5"),
            ("instancer", rigid, "--usd-layout", "instancer"),
            ("named", rigid, "--usd-prim", "/Set/{name}"),
            ("points", point_bakes()[1].export),
            ("looks", textured_bake().export),
            ("knight", test_characters.export),
        ):
            self.assert_same_content(export(f"both_{name}.usda", *options), export(f"both_{name}.usdc", *options))

    def test_a_crate_is_the_same_each_time_and_can_be_edited(self) -> None:
        bake = bakes()[0]
        first, second = bake.export("first.usdc"), bake.folder / "second.usd"
        run(os.environ["KILN"], "bake", bake.scene, "-o", second, "--threads", "1")
        self.assertEqual(first.read_bytes(), second.read_bytes())
        run("usdchecker", "--strict", first)
        layer = Sdf.Layer.FindOrOpen(str(second))
        layer.comment = "edited"
        self.assertTrue(layer.Save())
        layer.pseudoRoot.ClearInfo("comment")
        self.assertTrue(layer.Save())
        self.assert_same_content(bake.export("first.usda"), second)
