"""kiln bakes physics offline, and steps it under a program's control, with the same bits everywhere.

Lengths are in the scene's unit. Forces are in newtons, torques in newton metres and impulses in newton seconds.
Rotations are quaternions x, y, z, w. Bodies and joints go by their names.

    world = kiln.World(kiln.load("shot.json"))
    world.step(600)
    world.positions[world.names.index("crate")]
"""

import atexit as _atexit
import os as _os

from . import _kiln
from ._cache import Cache, Frame, open_cache
from ._jobs import Result, bake, settle
from ._kiln import InputError, RunError
from ._lockstep import Desync, Lockstep
from ._scene import Scene, load
from ._values import Event, KilnWarning
from ._world import Contact, Hit, World

__all__ = [
    "Cache",
    "Contact",
    "Desync",
    "Event",
    "Frame",
    "Hit",
    "InputError",
    "KilnWarning",
    "Lockstep",
    "Result",
    "RunError",
    "Scene",
    "World",
    "bake",
    "load",
    "open_cache",
    "settle",
]
__version__ = _kiln.version()

InputError.__doc__ = "The input is at fault, and nothing has changed. The message is the one that the command gives."
RunError.__doc__ = "The simulation or the system failed."
for _name in __all__:
    globals()[_name].__module__ = __name__

_atexit.register(_kiln.wait_for_unlocked_threads)
_os.register_at_fork(after_in_child=_kiln.forget_other_threads)
