"""An object's modifiers, and its mesh at a place among them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Mesh, Modifier, Object

DEFORMING = frozenset(
    "ARMATURE CAST CLOTH COLLISION CORRECTIVE_SMOOTH CURVE DISPLACE HOOK LAPLACIANDEFORM LAPLACIANSMOOTH LATTICE "
    "MESH_CACHE MESH_DEFORM SHRINKWRAP SIMPLE_DEFORM SMOOTH SOFT_BODY SURFACE_DEFORM WARP WAVE".split()
)


def modifier_of(obj: Object, kind: str) -> Any:
    return next((modifier for modifier in obj.modifiers if modifier.type == kind), None)


def around(modifier: Modifier) -> tuple[list[Modifier], list[Modifier]]:
    """Those above it, and those below it."""
    stack = list(modifier.id_data.modifiers)
    index = stack.index(modifier)
    return stack[:index], stack[index + 1 :]


def differs_in_renders(modifier: Modifier) -> bool:
    """Whether it gives a render other vertices than the viewport."""
    if modifier.type in DEFORMING:
        return False
    levels = {getattr(modifier, name, None) for name in ("levels", "render_levels")}
    return bool(modifier.show_render != modifier.show_viewport or (modifier.show_render and len(levels) > 1))


@contextmanager
def switched(modifiers: Iterable[Modifier], on: bool) -> Iterator[None]:
    changed = [modifier for modifier in dict.fromkeys(modifiers) if modifier.show_viewport != on]
    try:
        for modifier in changed:
            modifier.show_viewport = on
        yield
    finally:
        for modifier in changed:
            modifier.show_viewport = not on


@contextmanager
def evaluated_mesh(obj: Object) -> Iterator[Mesh]:
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()
