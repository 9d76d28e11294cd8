// The player's state, and the loop that draws it when it changes.

const CHOICES = { colour: ["material", "sleep", "speed"], geometry: ["display", "collision"] };

class Viewer {
  sample = 0; // fractional between two samples
  playing = false;
  rate = 1;
  selected = -1;
  #lastTick = null;
  #drawPending = false;

  constructor(shot) {
    this.shot = shot;
    this.action = survey(shot);
    this.camera = new Camera(shot.upward);
    this.renderer = new Renderer(byId("view"));
    this.timeline = new Timeline(byId("timeline"), shot);
    this.states = shot.statesAt(0);
    this.choose("colour", "material");
    this.choose("geometry", shot.geometry);
  }

  choose(setting, value) {
    if (!CHOICES[setting].includes(value)) return;
    this[setting] = value;
    for (const button of byId(setting).children) button.ariaPressed = button.value === value;
    showLegend(this);
    this.redraw();
  }

  select(id) {
    this.selected = id;
    this.redraw();
  }

  // Stops at a sample.
  seek(sample) {
    this.playing = false;
    this.#moveTo(clamp(sample, 0, this.shot.lastSample));
  }

  step(samples) {
    this.seek(Math.floor(this.sample) + samples);
  }

  togglePlay() {
    if (this.playing) return this.step(0);
    this.playing = this.shot.lastSample > 0;
    this.#lastTick = null;
    this.redraw();
  }

  #selectedBounds() {
    const object = this.shot.objects[this.selected];
    if (object instanceof Track) return object.boundsAt(this.sample);
    const shape = this.shot.shapes[object?.[this.geometry]];
    return shape?.positions.length > 0 ? bodyBounds(shape, this.states[this.selected]) : null;
  }

  // Frames what is selected, or else all the action.
  frameView(aspect = this.renderer.canvas.clientWidth / this.renderer.canvas.clientHeight) {
    const bounds = this.#selectedBounds();
    this.camera.frame(bounds ?? this.action, aspect);
    if (bounds && this.selected < this.shot.bodies.length) this.camera.zoom(0.4);
    this.redraw();
  }

  redraw() {
    if (this.#drawPending) return;
    this.#drawPending = true;
    requestAnimationFrame((now) => {
      if (this.playing) this.#advance(now);
      this.#drawPending = false;
      if (this.renderer.canvas.isConnected) this.#draw();
      if (this.playing) this.redraw();
    });
  }

  #advance(now) {
    const { fps, samples_per_frame: perFrame, lastSample } = this.shot;
    const seconds = (now - (this.#lastTick ?? now)) / 1000;
    this.#lastTick = now;
    // The last sample is shown before the loop starts again.
    this.#moveTo(
      this.sample === lastSample ? 0 : Math.min(lastSample, this.sample + seconds * this.rate * fps * perFrame),
    );
  }

  #moveTo(sample) {
    this.sample = sample;
    this.states = this.shot.statesAt(sample);
    this.redraw();
  }

  #draw() {
    const pixels = (size) => Math.max(1, Math.round(size * Math.min(devicePixelRatio, 2)));
    this.renderer.resize(pixels(this.renderer.canvas.clientWidth), pixels(this.renderer.canvas.clientHeight));
    this.renderer.draw(this);
    this.timeline.draw(this.sample);
    showClock(this);
    showSelection(this);
  }
}
