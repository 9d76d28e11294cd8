"""Usage: wedge_page.py PAGE NAME. Has Chromium show a wedge of one name at 24 and 48 fps, and checks what it drew."""

import html
import json
import re
import runpy
import sys
from pathlib import Path

load_page = runpy.run_path(str(Path(__file__).resolve().parents[2] / "scripts/contact-sheet"))["load_page"]

# It runs after the page's own script.
PROBE = """<script type="module">
const all = (selector) => [...document.querySelectorAll(selector)];
const look = () => {
  kiln.draw(kiln.tiles);
  return all("figure canvas").map((canvas) => ({ frame: canvas.dataset.frame, picture: canvas.toDataURL() }));
};
const seen = { opened: look(), names: all("figcaption b, td:nth-child(2)").map((each) => each.textContent) };
document.getElementById("forward").click();
seen.stepped = look();
all("#filters button").find((button) => button.textContent === "48").click();
seen.hidden = all("figure, tbody tr").map((each) => each.hidden);
seen.images = document.images.length;
seen.glError = kiln.renderer.gl.getError();
document.body.replaceChildren(Object.assign(document.createElement("pre"), { textContent: JSON.stringify(seen) }));
</script>"""


def main() -> None:
    page, name = Path(sys.argv[1]).resolve(), sys.argv[2]
    page.write_text(page.read_text(encoding="utf-8") + PROBE, encoding="utf-8")
    found = re.search(r"<body><pre>(.*)</pre>", load_page(page.as_uri() + "#frame=13"), re.DOTALL)
    assert found, "the page's script failed"
    seen = json.loads(html.unescape(found[1]))
    opened, stepped = seen["opened"], seen["stepped"]
    assert [tile["frame"] for tile in opened + stepped] == ["13", "25", "14", "27"], "the tiles are out of step"
    assert all(a["picture"] != b["picture"] for a, b in zip(opened, stepped, strict=True)), "a tile does not move"
    assert seen["names"] == [name, "24", name, "48", name, name], seen["names"]
    assert seen["hidden"] == [True, False, True, False], seen["hidden"]
    assert seen["images"] == 0 and seen["glError"] == 0


if __name__ == "__main__":
    main()
