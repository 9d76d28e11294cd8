"""Names the hardware that a figure was measured on."""

import platform
import re
from pathlib import Path


def processor() -> str:
    facts = Path("/proc/cpuinfo")
    name = re.search(r"^model name\s*: (.*)$", facts.read_text(), re.MULTILINE) if facts.exists() else None
    return name[1] if name else platform.machine()
