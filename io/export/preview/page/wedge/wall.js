// The tiles that have a bake, with one clock and one camera. The panel tells of the current one.

const TILE_SHADOW_SIZE = 1024;
const MOST_MEASURED = 16; // bakes that are unpacked at once to aim the camera

class Wall extends Player {
  seconds = 0; // of playback, so that variations with other frame rates keep in step

  constructor(tiles) {
    super();
    this.tiles = tiles;
    this.current = tiles[0];
    this.clock = tiles[0].shot; // whose frames the clock shows
    const count = Math.min(tiles.length, MOST_MEASURED);
    const actions = Array.from({ length: count }, (_, i) =>
      measureAction(tiles[Math.round((i * (tiles.length - 1)) / Math.max(1, count - 1))].shot),
    );
    this.action = { ...boundsOfMost(actions, 0.25), topSpeed: Math.max(...actions.map(({ topSpeed }) => topSpeed)) };
    const timings = tiles.map(({ data }) => readJson(data, "shot"));
    const ends = (key) => timings.map((timing) => (timing[key] - timing.start_frame) / timing.fps);
    this.start = Math.min(...ends("first_frame"));
    this.end = Math.max(...ends("last_frame"));
    this.seconds = this.start;
    this.camera = new Camera(this.shot.upward);
    this.renderer = new Renderer(element("canvas"), TILE_SHADOW_SIZE);
  }

  get shot() {
    return this.current.shot;
  }

  get view() {
    return this.#viewOfTile(this.current);
  }

  // Counted from the clock's start.
  get frames() {
    return Number(((this.seconds - this.start) * this.clock.fps).toFixed(6));
  }

  get frame() {
    return this.clock.start_frame + this.seconds * this.clock.fps;
  }

  get canPlay() {
    return this.end > this.start;
  }

  #viewOfTile({ shot }) {
    return this.viewOf(shot, shot.sampleOf(shot.start_frame + this.seconds * shot.fps));
  }

  // A warning belongs to one variation, but a selection is of a name in all.
  turnTo(tile) {
    if (tile !== this.current) this.select(this.selectedName);
    this.current = tile;
  }

  seek(frames) {
    this.playing = false;
    this.seconds = clamp(this.start + frames / this.clock.fps, this.start, this.end);
    this.redraw();
  }

  seekFrame(frame, { start_frame: first, fps } = this.clock) {
    this.seek(((frame - first) / fps - this.start) * this.clock.fps);
  }

  step(frames) {
    this.seek(Math.floor(this.frames) + frames);
  }

  paint() {
    this.showPanel({ Variation: `#${this.current.variation.index}` });
    for (const tile of this.tiles) tile.figure.ariaCurrent = tile === this.current;
    this.draw(this.tiles.filter((tile) => tile.inSight && !tile.figure.hidden));
  }

  draw(tiles) {
    const width = Math.max(2, tiles[0]?.canvas.clientWidth ?? 0);
    this.renderer.resize(width, width / VIEW_ASPECT);
    // Forces have one scale in all the tiles, so that they can be compared.
    const forceScale = this.overlays.size > 0 ? this.clock.forces.greatest : null;
    this.showLegend(tiles.flatMap((tile) => [...tile.draw(this.renderer, { ...this.#viewOfTile(tile), forceScale })]));
    const frame = Math.round(this.clock.start_frame + this.start * this.clock.fps) + Math.floor(this.frames);
    showTransport(frame, timeText(this.clock, frame), this.playing);
    Object.assign(byId("clock"), { max: Math.round((this.end - this.start) * this.clock.fps), value: this.frames });
  }

  advance(seconds) {
    this.seconds = this.seconds === this.end ? this.start : Math.min(this.end, this.seconds + seconds);
  }
}

// The option of the address that names the current variation.
function variationOption(wall) {
  const read = (text) => {
    const tile = text === null ? wall.tiles[0] : wall.tiles.find(({ variation }) => String(variation.index) === text);
    if (!tile) throw new BadOption("the page has no bake with that number");
    wall.turnTo(tile);
  };
  return { read, write: () => (wall.current === wall.tiles[0] ? null : wall.current.variation.index) };
}

function bindWall(wall) {
  bindControls(wall);
  on(byId("clock"), "input", (event) => wall.seek(Number(event.target.value)));
  const tileOf = new Map(wall.tiles.map((tile) => [tile.canvas, tile]));
  const sight = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) tileOf.get(target).inSight = isIntersecting;
    wall.redraw();
  });
  for (const tile of wall.tiles) {
    const pick = (across, down) => {
      wall.turnTo(tile);
      wall.pick(across, down);
    };
    bindView(wall, tile.canvas, pick, (event) => event.ctrlKey || event.metaKey); // the bare wheel scrolls the page
    on(tile.canvas, "focus", () => wall.turnTo(tile));
    sight.observe(tile.canvas);
  }
  new ResizeObserver(() => wall.redraw()).observe(byId("tiles"));
}
