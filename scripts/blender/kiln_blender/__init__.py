"""Bakes a Blender scene's rigid bodies, fractures and cloth with kiln, and puts the motion back on them."""

from . import ui

bl_info = {
    "name": "Bake with kiln",
    "description": "Bake the scene's rigid bodies, fractures and cloth with kiln",
    "author": "The kiln project",
    "version": (0, 1, 0),
    "blender": (3, 4, 0),
    "location": "Properties > Scene > kiln",
    "category": "Physics",
}

register = ui.register
unregister = ui.unregister
