// Lists the paints that the last picture was drawn with.

const MOST_MATERIALS = 8;

const cssColour = (colour) => `rgb(${scale(colour, 255).map(Math.round)})`;

function swatchOf({ colour, ramp, image }) {
  const swatch = element("i");
  if (ramp) swatch.style.background = `linear-gradient(to right, ${ramp.map(cssColour)})`;
  if (colour) swatch.style.backgroundColor = cssColour(colour);
  if (image) swatch.style.backgroundImage = `url("${image.src}")`;
  return colour || ramp ? swatch : "";
}

class Legend {
  #shown = null;

  show(paints) {
    const distinct = new Map([...paints].map((paint) => [`${paint.name} ${paint.colour}`, paint]));
    const key = [...distinct.keys()].join("\n");
    if (key === this.#shown) return;
    this.#shown = key;
    // Scales and marks cannot be read without their entries, so only materials give way.
    const fixed = [...Object.values(MARK_PAINTS), IMPACT_PAINT, BREAK_PAINT];
    const isMaterial = (paint) => paint.colour && !fixed.includes(paint);
    const materials = [...distinct.values()].filter(isMaterial);
    const rest = materials.splice(MOST_MATERIALS).length;
    const more = rest > 0 ? [{ name: `and ${rest} more` }] : [];
    const entries = [...materials, ...more, ...[...distinct.values()].filter((paint) => !isMaterial(paint))];
    const itemOf = (paint) =>
      withProperties(element("li", swatchOf(paint), paint.name), { className: paint.ramp ? "scale" : "" });
    byId("legend").replaceChildren(...entries.map(itemOf));
  }
}
