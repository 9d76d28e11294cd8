// The preview's player, which shows one bake, or that of a failed test together with its golden.

class Viewer extends Player {
  sample = 0; // of the new bake; fractional between two
  bakes = "both";
  #paintedSize = "";

  constructor(baked, golden) {
    super();
    Object.assign(this, { baked, golden, action: measureAction(baked) });
    this.camera = new Camera(baked.upward);
    this.renderer = new Renderer(byId("view"));
    this.timeline = new Timeline(byId("timeline"), baked);
    byId("bakes").hidden = !golden;
  }

  get shot() {
    return this.golden && this.bakes === "golden" ? this.golden : this.baked;
  }

  get frame() {
    return this.baked.frameOf(this.sample);
  }

  get view() {
    return this.#viewAtFrame(this.shot);
  }

  get canPlay() {
    return this.baked.lastSample > 0;
  }

  #viewAtFrame(shot) {
    return this.viewOf(shot, shot === this.baked ? this.sample : shot.sampleOf(this.frame));
  }

  // Stops at a sample.
  seek(sample) {
    this.playing = false;
    this.sample = clamp(sample, 0, this.baked.lastSample);
    this.redraw();
  }

  seekFrame(frame) {
    this.seek(this.baked.sampleOf(frame));
  }

  step(samples) {
    this.seek(Math.floor(this.sample) + samples);
  }

  advance(seconds) {
    const { fps, samples_per_frame: perFrame, lastSample } = this.baked;
    // The last sample is shown before the loop starts again.
    this.sample = this.sample === lastSample ? 0 : Math.min(lastSample, this.sample + seconds * fps * perFrame);
  }

  // How far the selected body is from where the golden has it.
  #goldenFacts() {
    if (!this.golden) return {};
    const [now, before] = [this.baked, this.golden].map((shot) => this.#viewAtFrame(shot));
    const [state, old] = [now, before].map(({ states, selected }) => states[selected]);
    if (!state || !old)
      return { Golden: now.selected < 0 ? "only it has this" : before.selected < 0 ? "lacks this" : "" };
    const [a, b] = [state, old].map(({ rotation }) => new THREE.Quaternion(...rotation).normalize());
    const metres = norm(subtract(state.position, old.position)) * this.baked.metres_per_unit;
    return { "Off the golden": `${withPrefix(metres, "m")}, ${numbers([THREE.Math.radToDeg(a.angleTo(b))], 2)}°` };
  }

  drawPicture() {
    return this.renderer.draw(this.view, this.golden && this.bakes === "both" ? this.#viewAtFrame(this.golden) : null);
  }

  get #size() {
    return [this.renderer.canvas.clientWidth, this.renderer.canvas.clientHeight];
  }

  // After a resize, waiting for the next refresh would show the old picture stretched.
  fit() {
    if (this.#size.join() !== this.#paintedSize) this.paint();
  }

  paint() {
    const { baked, renderer, playing } = this;
    this.showPanel(this.#goldenFacts());
    renderer.resize(...this.#size);
    this.#paintedSize = this.#size.join();
    this.showLegend(this.drawPicture());
    this.timeline.draw(this.sample);
    const frame = baked.frameOf(Math.floor(this.sample));
    showTransport(playing ? Math.floor(frame) : this.frame, timeText(baked, frame), playing);
    const range = { ariaValueMin: baked.first_frame, ariaValueMax: baked.last_frame };
    Object.assign(byId("timeline"), { ...range, ariaValueNow: frame });
  }
}
