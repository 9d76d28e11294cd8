"""Usage: blender -b --factory-startup -P run_in_blender.py -- [UNITTEST OPTIONS], with kiln on the PATH."""

import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parents[1] / "scripts" / folder) for folder in ("blender", "blender/comparison")]
options = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
unittest.main(module=None, argv=["run_in_blender.py", "discover", "--start-directory", str(HERE), *options])
