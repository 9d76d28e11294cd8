// Starts a wedge's page, with the options that follow the # in its address.

const LEAST_TILE_WIDTH = 230;
const CAPTION_HEIGHT = 30;

// If it fits, each row holds all the values of the last list, so that columns compare like with like.
function columnsFor({ axes, variations }) {
  const most = clamp(Math.floor(byId("tiles").clientWidth / LEAST_TILE_WIDTH), 1, 8);
  const last = axes.at(-1).values.length;
  if (axes.length > 1 && last > 2 && last <= most) return last;
  // Otherwise the tiles are as large as they can be with all of them in sight.
  const { clientWidth, clientHeight } = document.querySelector("main");
  const height = (columns) =>
    Math.ceil(variations.length / columns) * (clientWidth / columns / VIEW_ASPECT + CAPTION_HEIGHT);
  let columns = 1;
  while (columns < most && (height(columns) > clientHeight || (last === 2 && columns % 2))) ++columns;
  return columns;
}

// Returns the option of the address that holds the number of columns. Without it they suit the window.
function bindSize(wedge) {
  const size = byId("size");
  let chosen = null;
  const read = (text) => {
    chosen = text === null ? null : oneOf(text, [..."12345678"]);
    size.value = chosen ?? columnsFor(wedge);
    byId("tiles").style.setProperty("--columns", size.value);
  };
  on(size, "input", () => read(size.value));
  return { read, write: () => chosen };
}

function startWedge() {
  const wedge = readJson(document, "wedge");
  const tiles = wedge.variations.map((variation) => new Tile(variation, wedge.axes));
  byId("status").hidden = true;
  byId("tiles").append(...tiles.map(({ figure }) => figure));
  showWedgeSummary(wedge);
  const { rows, sort } = showTable(wedge);
  const only = showFilters(wedge, ({ index }, shown) => (tiles[index].figure.hidden = rows[index].hidden = !shown));
  const playable = tiles.filter(({ data }) => data);
  const wall = playable.length > 0 ? new Wall(playable) : null;
  const ofWall = wall && { variation: variationOption(wall), ...viewOptions(wall) };
  const address = new Address({ only, sort, columns: bindSize(wedge), ...ofWall });
  address.read();
  address.follow();
  if (!wall) {
    for (const controls of [document.querySelector("footer"), byId("tools")]) controls.hidden = true;
    return;
  }
  wall.address = address;
  bindWall(wall);
  wall.draw(
    playable.filter(({ canvas, figure }) => !figure.hidden && canvas.getBoundingClientRect().top < innerHeight),
  );
}

showingFailure(startWedge);
