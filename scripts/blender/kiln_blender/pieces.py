"""The objects that stand in for a fractured one, which is only hidden."""

import zlib
from array import array

import bpy
from bpy.types import ID, Collection, Material, Object, Scene
from mathutils import Matrix, Vector

from .animation import checksum_of_keys
from .fracture import HIDING, Whole
from .messages import listed
from .modifiers import modifier_of
from .piece_files import Piece
from .solids import centre_of_volume

WHOLE = "kiln_whole"  # on the hidden object: its own visibility
PIECE = "kiln_piece"  # on a piece: its whole, and what shows whether it was edited. It also marks their collection.
INHERITED = (
    "hide_render color pass_index display_type is_holdout is_shadow_catcher visible_camera visible_diffuse "
    "visible_glossy visible_transmission visible_volume_scatter visible_shadow"
).split()


def add_collection(scene: Scene, obj: Object, made: list[ID]) -> Collection:
    """It lies wherever the object does, so the pieces are in the same view layers."""
    collection = bpy.data.collections.new("kiln")
    made.append(collection)
    homes = {scene.collection, *scene.collection.children_recursive}.intersection(obj.users_collection)
    # Blender makes a rigid body of whatever is in the collection of the Rigid Body World.
    rigid = scene.rigidbody_world.collection
    for home in homes - {rigid, *rigid.children_recursive} or {scene.collection}:
        if not home.library:
            home.children.link(collection)
    if not collection.users:
        scene.collection.children.link(collection)
    return collection


def add_piece(obj: Object, whole: Whole, piece: Piece, start: Matrix, made: list[ID]) -> tuple[Object, Vector]:
    """`start` is the pose of its pivot on the first frame. Returns the object, and its origin about that pivot."""
    centre = centre_of_volume(piece.faces)
    pivot = whole.pose.inverted() @ start.translation
    numbers: dict[tuple[float, ...], int] = {}
    triangles = [[numbers.setdefault(tuple(corner), len(numbers)) for corner in face] for face in piece.faces]
    mesh = bpy.data.meshes.new("kiln")
    made.append(mesh)
    mesh.from_pydata([Vector(point) - centre for point in numbers], [], triangles)
    faces = [[corner + pivot for corner in face] for face in piece.faces]
    whole.skin.dress(mesh, faces, piece.outer, obj.kiln_fracture.inner_material)
    mesh.use_auto_texspace = False  # so that Generated coordinates run on across the cracks
    mesh.texspace_location, mesh.texspace_size = whole.skin.texture_centre - pivot - centre, whole.skin.texture_size

    new = bpy.data.objects.new("kiln", mesh)
    made.append(new)
    new.rotation_mode = "QUATERNION"
    for name in INHERITED:
        setattr(new, name, getattr(obj, name))
    if (collision := modifier_of(obj, "COLLISION")) and collision.show_viewport:
        new.modifiers.new("Collision", "COLLISION")
        for name in ("use", "thickness_outer", "cloth_friction"):
            setattr(new.collision, name, getattr(obj.collision, name))
    return new, centre


def put_on(obj: Object, collection: Collection, numbers: dict[Object, str]) -> None:
    obj[WHOLE] = {name: getattr(obj, name) for name in HIDING}
    layer = bpy.context.view_layer
    if layer.objects.active == obj and (first := next(iter(numbers), None)) in layer.objects.values():
        layer.objects.active = first  # A hidden object cannot be active, and its panel would vanish.
    obj.hide_viewport = obj.hide_render = True
    collection.name = f"{obj.name} pieces"
    collection[PIECE] = True
    for piece, number in numbers.items():
        piece.name = f"{obj.name[:48]} piece {number}"
        piece.data.name, piece.animation_data.action.name = piece.name, f"{piece.name} kiln"
        piece[PIECE] = {"whole": obj, "checksum": _checksum(piece), "materials": _materials(piece)}


def show_whole(obj: Object) -> None:
    for name in HIDING:
        setattr(obj, name, bool(obj[WHOLE][name]))


def pieces_in(scene: Scene) -> list[Object]:
    return [obj for obj in scene.objects if PIECE in obj and not obj.library]


def whole_of(obj: Object, scene: Scene) -> Object | None:
    whole = obj[PIECE].get("whole") if PIECE in obj else None
    return whole if whole and scene in whole.users_scene else None


def remove(scene: Scene) -> list[str]:
    """Returns a note if some were edited or are in use, and so are only hidden."""
    active = bpy.context.view_layer.objects.active
    if active and (whole := whole_of(active, scene)) and whole.name in bpy.context.view_layer.objects:
        bpy.context.view_layer.objects.active = whole
    wholes = {obj for obj in scene.objects if PIECE not in obj}
    for piece in pieces_in(scene):
        if piece[PIECE].get("whole") not in wholes:  # The user deleted it, and now has only the pieces.
            del piece[PIECE]
    pieces = pieces_in(scene)
    users = bpy.data.user_map(subset=pieces) if pieces else {}
    in_use = {piece for piece in pieces if not all(isinstance(user, Collection | Scene) for user in users[piece])}
    kept = [piece for piece in pieces if piece in in_use or _is_edited(piece)]
    spent = set(pieces).difference(kept)
    parts = {part for piece in spent for part in (piece.data, piece.animation_data.action)}
    bpy.data.batch_remove(spent)
    bpy.data.batch_remove([part for part in parts if part.users == 0])
    for piece in kept:
        del piece[PIECE]
        piece.name += " kept"
        piece.hide_viewport = piece.hide_render = True
    for collection in [each for each in scene.collection.children_recursive if PIECE in each and not each.library]:
        if collection.objects or collection.children:
            del collection[PIECE]
            collection.name += " kept"
        else:
            bpy.data.collections.remove(collection)
    names = listed([piece.name for piece in kept])
    return [f"{names}: this piece was edited or is in use, so it is kept in the file, hidden"] if kept else []


def _is_edited(piece: Object) -> bool:
    record = piece[PIECE]
    materials = {slot: material for slot, material in record["materials"].items() if material}
    return bool(record["checksum"] != _checksum(piece) or materials != _materials(piece))


def _materials(piece: Object) -> dict[str, Material]:
    return {str(index): slot.material for index, slot in enumerate(piece.material_slots) if slot.material}


def _checksum(piece: Object) -> str:
    if piece.type != "MESH" or not piece.animation_data or not piece.animation_data.action:
        return ""
    mesh = piece.data
    checksum = 0
    layers = [(mesh.vertices, "co", 3), *((uvs.data, "uv", 2) for uvs in mesh.uv_layers)]
    layers += [(colours.data, "color", 4) for colours in mesh.color_attributes]
    for items, name, width in layers:
        values = array("f", bytes(4 * width * len(items)))
        items.foreach_get(name, values)
        checksum = zlib.crc32(values, checksum)
    others = (piece.modifiers, piece.constraints, piece.vertex_groups, piece.material_slots, mesh.polygons)
    state = piece.name, piece.parent is None, [len(each) for each in others], [f.material_index for f in mesh.polygons]
    return f"{zlib.crc32(repr(state).encode(), checksum):08x} {checksum_of_keys(piece)}"
