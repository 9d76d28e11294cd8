"""Usage: validate_scenes.py SCHEMA SCENE...: has the jsonschema library judge the schema, and the scenes by it."""

import json
import re
import sys
from pathlib import Path

from jsonschema import Draft7Validator


def read_scene(name):
    text = Path(name).read_text(encoding="utf-8")
    return json.loads(re.sub(r'("(?:\\.|[^"\\])*")|//[^\n]*', lambda match: match[1] or "", text))


schema = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
Draft7Validator.check_schema(schema)
validator = Draft7Validator(schema)
for name in sys.argv[2:]:
    validator.validate(read_scene(name))
assert not validator.is_valid({"kiln": 1, "bodies": [{"shape": {"type": "sphere", "radius": -1}}]})
print(f"{len(sys.argv) - 2} scenes are valid")
