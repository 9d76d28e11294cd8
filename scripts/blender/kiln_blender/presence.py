"""Which objects Blender's physics counts as present. The eye and the camera of the Outliner play no part in it."""

from collections.abc import Iterator

import bpy
from bpy.types import Collection, LayerCollection, Object


def present(collection: Collection | None = None) -> list[Object]:
    """In a chosen collection, only Disable in Viewports on it and on those within it counts, and not an object's."""
    if collection:
        found = set(_in_collection(collection))
    else:
        found = {obj for obj in _in_layer(bpy.context.view_layer.layer_collection) if not obj.hide_viewport}
    return sorted(found, key=lambda obj: str(obj.name_full))


def _in_collection(collection: Collection) -> Iterator[Object]:
    if not collection.hide_viewport:
        yield from collection.objects
        for child in collection.children:
            yield from _in_collection(child)


def _in_layer(layer: LayerCollection) -> Iterator[Object]:
    if not layer.collection.hide_viewport:
        if not layer.exclude:  # A collection within an excluded one may be included again.
            yield from layer.collection.objects
        for child in layer.children:
            yield from _in_layer(child)
