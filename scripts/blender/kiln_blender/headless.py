"""Usage: blender -b SHOT.blend -P headless.py -- [OPTIONS]. The add-on need not be installed."""

import argparse
import os
import sys
import traceback
from pathlib import Path

import bpy

if not __package__:
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from kiln_blender import settings
from kiln_blender.bake import Outcome, bake, finish, restore
from kiln_blender.cloth_cache import is_for_kiln
from kiln_blender.export import export
from kiln_blender.messages import BakeError, listed


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="blender -b SHOT.blend -P headless.py --", description="Bake the physics of a .blend with kiln."
    )
    parser.add_argument("-o", "--output", required=True, type=Path, help="a .blend, or a .json for kiln's scene")
    parser.add_argument("--restore", action="store_true", help="take a bake off instead")
    parser.add_argument("--quality", choices=settings.QUALITIES, help="by default the panel's, or film")
    parser.add_argument("--kiln", default="", metavar="PROGRAM", help="by default the one on the PATH")
    parser.add_argument("--threads", type=int, default=0, metavar="N", help="0, the default, is one for each core")
    parser.add_argument("--strict", action="store_true", help="exit 1 if there is any note or warning")
    options = parser.parse_args(arguments)
    suffixes = (".blend",) if options.restore else (".blend", ".json")
    if options.output.suffix.lower() not in suffixes:
        parser.error(f"{options.output}: the output must end in {' or '.join(suffixes)}")
    if not options.output.parent.is_dir():
        parser.error(f"{options.output}: there is no folder {options.output.parent}; make it first")
    return options


def work(options: argparse.Namespace) -> Outcome:
    scene, output = bpy.context.scene, options.output.resolve()
    settings.register()
    quality = options.quality or scene.kiln_quality
    if output.suffix.lower() == ".json":
        exported = finish(export(scene, quality))
        part = output.with_name(f".{output.name}.{os.getpid()}.part")
        try:
            part.write_text(exported.text(), encoding="utf-8")
            part.replace(output)
        finally:
            part.unlink(missing_ok=True)
        cloths = [obj.name for obj in scene.objects if is_for_kiln(scene, obj)]
        notes = [f"{listed(cloths)}: cloth is not in an exported scene; bake to a .blend"] if cloths else []
        return Outcome("exported the scene", exported.notes + notes)
    job = bake(scene, options.kiln, quality, options.threads, output)
    outcome = restore(scene) if options.restore else finish(job)
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(output))  # Blender writes beside it, and then renames.
    except RuntimeError as error:
        raise BakeError(f"cannot save {options.output}: {str(error).strip()}", 3) from error
    return outcome


def main() -> int:
    options = parse(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
    try:
        outcome = work(options)
    except (BakeError, OSError) as error:
        print(f"error: {bpy.data.filepath or 'no .blend was opened before -P'}: {error}", file=sys.stderr)
        return error.status if isinstance(error, BakeError) else 3
    except Exception:  # Blender itself would print it and exit 0.
        traceback.print_exc()
        return 3
    for kind, lines in (("note", outcome.notes), ("warning", outcome.warnings)):
        for line in lines:
            print(f"{kind}: {line}", file=sys.stderr)
    print(f"{outcome.summary}: {options.output}", file=sys.stderr)
    return 1 if options.strict and (outcome.notes or outcome.warnings) else 0


if __name__ == "__main__" and (status := main()):
    sys.exit(status)  # Otherwise Blender goes on to its later options.
