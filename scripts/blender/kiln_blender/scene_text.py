"""A kiln scene as JSON, with a line for each body, joint and so on."""

import json

from .transforms import Json


def scene_text(document: Json) -> str:
    sections = []
    for key, value in document.items():
        if key in ("shapes", "materials"):
            text = "{\n" + ",\n".join(f"  {_json(name)}: {_json(item)}" for name, item in value.items()) + "}"
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            text = "[\n" + ",\n".join(f"  {_json(item)}" for item in value) + "]"
        else:
            text = _json(value)
        sections.append(f"{_json(key)}: {text}")
    return "{" + ",\n ".join(sections) + "}\n"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
