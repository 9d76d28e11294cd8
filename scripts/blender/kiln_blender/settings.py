"""The add-on's own settings, which are saved in the .blend."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty
from bpy.types import Material, Object, PropertyGroup

QUALITIES = {
    "draft": "Quick, for blocking out",
    "film": "For final shots",
    "reference": "Slow, to check another bake against",
}


class KilnFracture(PropertyGroup):
    __annotations__ = {
        "enabled": BoolProperty(name="Fracture", description="Cut it into pieces in kiln's bake", options=set()),
        "pieces": IntProperty(name="Pieces", default=30, min=1, soft_max=1000, max=200000, options=set()),
        "seed": IntProperty(name="Seed", description="Another seed gives other cracks", min=0, options=set()),
        "glue_strength": FloatProperty(
            name="Glue Strength",
            description="How many times the object's weight a cut across it can hold. At 0 the pieces are loose",
            default=10,
            min=0,
            soft_max=1000,
            options=set(),
        ),
        "glue_to": PointerProperty(
            name="Glue To", description="A rigid body, such as the ground, that it is glued to", type=Object
        ),
        "inner_material": PointerProperty(
            name="Inner Material", description="Of the cut faces. If empty, the object's first", type=Material
        ),
    }


def wants_fracture(obj: Object) -> bool:
    return bool(obj.is_property_set("kiln_fracture") and obj.kiln_fracture.enabled)  # Reading it would add it.


def register() -> None:
    """May be called again: a script can bake with the add-on off."""
    if hasattr(bpy.types.Object, "kiln_fracture"):
        return
    bpy.utils.register_class(KilnFracture)
    bpy.types.Object.kiln_fracture = PointerProperty(type=KilnFracture)
    qualities = [(name, name.title(), text) for name, text in QUALITIES.items()]
    bpy.types.Scene.kiln_quality = EnumProperty(name="Quality", items=qualities, default="film", options=set())
    bpy.types.Scene.kiln_cloth = BoolProperty(
        name="Cloth", description="Bake cloth too. If off, Blender simulates it", default=True, options=set()
    )


def unregister() -> None:
    del bpy.types.Scene.kiln_cloth, bpy.types.Scene.kiln_quality, bpy.types.Object.kiln_fracture
    bpy.utils.unregister_class(KilnFracture)
