"""An object's Fracture panel as kiln's fracture, and what its pieces need to know of it."""

from dataclasses import dataclass

from bpy.types import Object
from mathutils import Matrix

from .animation import animated_paths
from .messages import BakeError
from .modifiers import differs_in_renders
from .shapes import dimensions_of, stretched
from .shot import Shot, body_name
from .skin import Skin
from .solids import enclosed_volume
from .transforms import Json, numbers, tidy

INNER = "cut faces*"  # No body's name has the star, so neither has its material's.
GRAVITY = 9.81
HIDING = ("hide_viewport", "hide_render")


@dataclass
class Whole:
    """An object that kiln will cut. It holds no reference into Blender, since an undo would void that."""

    name: str
    skin: Skin  # in the body's frame
    pose: Matrix  # on the first frame

    @staticmethod
    def of(obj: Object, pose: Matrix, stretch: Matrix, shot: Shot) -> "Whole":
        if not animated_paths(obj).isdisjoint(HIDING):
            raise BakeError(f'"{obj.name}": its visibility is animated, so the pieces cannot take its place; '
                            "remove those keys, or turn its Fracture off")  # fmt: skip
        skin = Skin(obj, stretch)
        if not skin.triangles or dimensions_of(skin.points) < 3:
            raise BakeError(f'"{obj.name}": it has no inside to fracture; give it thickness, as with Solidify')
        if any(map(differs_in_renders, obj.modifiers)):
            shot.notes.add(obj.name, "the pieces are cut from the mesh of the viewport, and not that of renders")
        if obj.children:
            shot.notes.add(obj.name, "its children do not follow the pieces; join them to it")
        return Whole(obj.name, skin, pose)

    def shape(self, metres: float) -> Json:
        vertices = stretched(self.skin.points, Matrix.Identity(3), metres)
        return {"type": "mesh", "as": "concave", "vertices": vertices, "triangles": self.skin.triangles}

    def keys(self, obj: Object, shot: Shot) -> Json:
        settings = obj.kiln_fracture
        keys = {"pieces": settings.pieces, "seed": settings.seed, "inner_material": INNER}
        if settings.glue_strength == 0 or (settings.pieces == 1 and not settings.glue_to):
            return keys
        # Relative to the weight, so that it works at any size, and at Blender's default mass of 1 kg.
        points = self.skin.points
        length = max(max(values) - min(values) for values in zip(*points, strict=True))
        section = enclosed_volume([[points[vertex] for vertex in face] for face in self.skin.triangles]) / length
        weight = obj.rigid_body.mass * GRAVITY * shot.metres
        return keys | {"glue": {"strength": tidy(settings.glue_strength * weight / (section * shot.metres**2 or 1))}}


def shared_out(force: Json, body: Json) -> Json:
    """The force for each piece, so that together they feel what the whole would."""
    if force["type"] == "drag":
        return force | {key: tidy(force[key] / body["fracture"]["pieces"]) for key in ("linear", "quadratic")}
    shared, share = dict(force), 1 / body["mass"]
    strength = shared.pop("force")
    shared["acceleration"] = numbers(strength, share) if isinstance(strength, list) else tidy(strength * share)
    return shared | ({"pull": tidy(force["pull"] * share)} if "pull" in force else {})


def piece_stem(obj: Object) -> str:
    """kiln adds _0, _1 and so on, which must not give the name of another object."""
    return f"{body_name(obj)} (piece)"
