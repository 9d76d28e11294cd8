// The tiles that have a bake, with one clock and one camera. It answers the controls as a Viewer does.

const TILE_SHADOW_SIZE = 1536;
const MOST_SURVEYED = 16;

class Wall {
  seconds = 0; // of playback, so that variations with other frame rates keep in step
  playing = false;
  rate = 1;
  selectedName = null;
  #lastTick = null;
  #drawPending = false;

  constructor(tiles) {
    this.tiles = tiles;
    this.shot = tiles[0].shot; // whose frames the clock shows
    const count = Math.min(tiles.length, MOST_SURVEYED);
    const actions = Array.from({ length: count }, (_, i) =>
      survey(tiles[Math.round((i * (tiles.length - 1)) / Math.max(1, count - 1))].shot),
    );
    this.action = { ...boundsOfMost(actions, 0.25), topSpeed: Math.max(...actions.map(({ topSpeed }) => topSpeed)) };
    const timings = tiles.map(({ data }) => JSON.parse(data.getElementById("shot").textContent));
    const ends = (key) => timings.map((timing) => (timing[key] - timing.start_frame) / timing.fps);
    this.start = Math.min(...ends("first_frame"));
    this.end = Math.max(...ends("last_frame"));
    this.seconds = this.start;
    this.camera = new Camera(this.shot.upward);
    this.renderer = new Renderer(element("canvas"), TILE_SHADOW_SIZE);
    this.choose("colour", "material");
    this.choose("geometry", this.shot.geometry);
    this.frameView();
  }

  // Counted from the clock's start.
  get frames() {
    return Number(((this.seconds - this.start) * this.shot.fps).toFixed(6));
  }

  choose(setting, value) {
    if (!CHOICES[setting].includes(value)) return;
    this[setting] = value;
    for (const button of byId(setting).children) button.ariaPressed = button.value === value;
    this.redraw();
  }

  select(id, tile) {
    this.selectedName = tile?.shot.objects[id]?.name ?? null;
    this.redraw();
  }

  seek(frames) {
    this.playing = false;
    this.seconds = clamp(this.start + frames / this.shot.fps, this.start, this.end);
    this.redraw();
  }

  step(frames) {
    this.seek(Math.floor(this.frames) + frames);
  }

  togglePlay() {
    if (this.playing) return this.step(0);
    this.playing = this.end > this.start;
    this.#lastTick = null;
    this.redraw();
  }

  frameView() {
    this.camera.frame(this.action, TILE_ASPECT);
    this.redraw();
  }

  redraw() {
    if (this.#drawPending) return;
    this.#drawPending = true;
    requestAnimationFrame((now) => {
      if (this.playing) this.#advance(now);
      this.#drawPending = false;
      this.draw(this.tiles.filter((tile) => tile.inSight && !tile.figure.hidden));
      if (this.playing) this.redraw();
    });
  }

  draw(tiles) {
    const width = Math.max(2, Math.round((tiles[0]?.canvas.clientWidth ?? 0) * Math.min(devicePixelRatio, 2)));
    this.renderer.resize(width, Math.round(width / TILE_ASPECT));
    for (const tile of tiles) tile.draw(this);
    const frame = Math.round(this.shot.start_frame + this.start * this.shot.fps) + Math.floor(this.frames);
    byId("frame").textContent = frameText(frame);
    byId("time").textContent = timeText(this.shot, frame);
    byId("play").ariaPressed = this.playing;
    Object.assign(byId("clock"), { max: Math.round((this.end - this.start) * this.shot.fps), value: this.frames });
  }

  #advance(now) {
    const passed = (now - (this.#lastTick ?? now)) / 1000;
    this.#lastTick = now;
    this.seconds = this.seconds === this.end ? this.start : Math.min(this.end, this.seconds + passed * this.rate);
  }
}

function bindTile(wall, tile) {
  const { canvas } = tile;
  const bodyAt = (across, down) => {
    wall.draw([tile]);
    return wall.renderer.bodyAt(across, down);
  };
  bindView({
    camera: wall.camera,
    renderer: { canvas, bodyAt },
    select: (id) => wall.select(id, tile),
    frameView: () => wall.frameView(),
    redraw: () => wall.redraw(),
  });
  // The bare wheel scrolls the page.
  const zoom = canvas.onwheel;
  canvas.onwheel = (event) => void ((event.ctrlKey || event.metaKey) && zoom(event));
}

function bindWall(wall) {
  bindButtons(wall);
  bindKeys(wall);
  byId("clock").oninput = (event) => wall.seek(Number(event.target.value));
  for (const slider of [byId("clock"), byId("size")]) slider.onpointerup = () => slider.blur(); // so that Space plays
  const tileOf = new Map(wall.tiles.map((tile) => [tile.canvas, tile]));
  const sight = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) tileOf.get(target).inSight = isIntersecting;
    wall.redraw();
  });
  for (const tile of wall.tiles) {
    bindTile(wall, tile);
    sight.observe(tile.canvas);
  }
  new ResizeObserver(() => wall.redraw()).observe(byId("tiles"));
}
