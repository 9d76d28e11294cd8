// What the preview and a wedge's page share: playback, the choices of what to show, and the loop that draws on demand.

const CHOICES = {
  colour: ["material", "sleep", "speed"],
  geometry: ["display", "collision"],
  bakes: ["both", "new", "golden"],
};
const BODY_FRAMING = 0.45; // the zoom from a tight fit, which leaves its surroundings in view

// A subclass has `shot`, `view`, `frame`, `camera`, `action`, `renderer`, `address`, `canPlay`, `seek(position)`,
// `seekFrame(frame)`, `step(count)`, `advance(seconds)` and `paint()`.
class Player {
  playing = false;
  rate = 1;
  overlays = new Set();
  selectedName = null;
  warning = -1; // the one of the shot's that is chosen
  #warnedNames = [];
  #legend = new Legend();
  #warnings = new WarningList((index) => this.visit(index));
  #lastTick = null;
  #drawPending = false;

  // All that the renderer needs to draw a shot as this player is set.
  viewOf(shot, sample) {
    const { camera, action, colour, geometry, overlays } = this;
    const selected = shot.ids.get(this.selectedName) ?? -1;
    const marks = new Map([[selected, SELECTED], ...this.#warnedNames.map((name) => [shot.ids.get(name), WARNED])]);
    for (const absent of [-1, undefined]) marks.delete(absent);
    const markOf = (id) => marks.get(id) ?? 0;
    return {
      shot,
      sample,
      states: shot.statesAt(sample),
      camera,
      action,
      colour,
      geometry,
      overlays,
      selected,
      marks,
      markOf,
    };
  }

  choose(setting, value) {
    if (!CHOICES[setting].includes(value)) return;
    this[setting] = value;
    for (const button of byId(setting).children) button.ariaPressed = button.value === value;
    this.redraw();
  }

  setOverlays(names) {
    const areRecorded = this.shot.forces.areRecorded;
    if (names.length > 0 && !areRecorded)
      showNote("This bake did not record contacts, joints or glue. Bake it with --forces.");
    this.overlays = new Set(Object.keys(OVERLAY_KINDS).filter((name) => areRecorded && names.includes(name)));
    for (const button of byId("overlay").children) button.ariaPressed = this.overlays.has(button.value);
    this.redraw();
  }

  toggleOverlay(name) {
    const others = [...this.overlays].filter((other) => other !== name);
    this.setOverlays(this.overlays.has(name) ? others : [...others, name]);
  }

  toggleSection(id) {
    byId(id).hidden = !byId(id).hidden;
    this.redraw();
  }

  // By name, or null for nothing.
  select(name) {
    this.selectedName = name;
    this.warning = -1;
    this.#warnedNames = [];
    this.redraw();
  }

  selectNext(step) {
    const { objects } = this.shot;
    const { selected } = this.view;
    this.select(objects.at((selected < 0 ? Math.min(step, 0) : selected + step) % objects.length)?.name ?? null);
  }

  // Selects what is at a place in the picture. Smoke or liquid that is already selected lets the click through.
  pick(across, down) {
    const { view } = this;
    const isSeenThrough = ["puffs", "surface"].includes(view.shot.objects[view.selected]?.form);
    const id = this.renderer.objectAt(view, across, down, isSeenThrough ? view.selected : -1);
    this.select(view.shot.objects[id]?.name ?? null);
  }

  // Goes to a warning, and marks all that it names.
  visit(index, movesCamera = true) {
    const warning = this.shot.warnings[index];
    const names = this.shot.namesIn(warning);
    const isScenery = (name) => this.shot.objects[this.shot.ids.get(name)].type === "static";
    this.select(names.find((name) => !isScenery(name)) ?? names[0] ?? null);
    this.warning = index;
    this.#warnedNames = names;
    this.seekFrame(warning.frame, this.shot);
    byId("warnings").hidden = false;
    if (movesCamera) this.frameView();
  }

  visitNext(step) {
    const count = this.shot.warnings.length;
    if (count > 0) this.visit(((this.warning < 0 ? Math.min(step, 0) : this.warning + step) + count) % count);
  }

  // Frames what is marked, or else all the action.
  frameView() {
    const { view } = this;
    const marked = [...view.marks.keys()].map((id) => ({ object: view.shot.objects[id], box: objectBounds(view, id) }));
    const sized = marked.filter(({ box }) => box);
    // Beside a floor that is far larger, a body would be a speck.
    const movers = sized.filter(({ object }) => object.type !== "static").map(({ box }) => box);
    const limit = movers.length > 0 ? 6 * diagonal(boundsOfMost(movers, 0)) : Infinity;
    const boxes = sized.map(({ box }) => box).filter((box) => diagonal(box) <= limit);
    this.camera.frame(boxes.length > 0 ? boundsOfMost(boxes, 0) : this.action);
    if (boxes.length > 0 && !sized.some(({ object }) => object instanceof Track)) this.camera.zoom(BODY_FRAMING);
    this.redraw();
  }

  async copyAddress() {
    if (this.playing) this.step(0);
    const address = this.address.write();
    try {
      await navigator.clipboard.writeText(address);
      showNote("Copied the address of this view.");
    } catch {
      showNote("The browser does not let this page copy. The address bar has the address of this view.");
    }
  }

  togglePlay() {
    if (this.playing) return this.step(0);
    this.playing = this.canPlay;
    this.#lastTick = null;
    this.redraw();
  }

  // The panel takes its room from the picture, so it is filled before that is drawn.
  showPanel(facts) {
    showSelection(this.view, facts);
    this.#warnings.show(this.shot.warnings, this.warning);
    byId("help").ariaExpanded = !byId("keys").hidden;
  }

  showLegend(paints) {
    this.#legend.show(paints);
  }

  redraw() {
    this.address?.writeSoon();
    if (this.#drawPending) return;
    this.#drawPending = true;
    requestAnimationFrame((now) => {
      if (this.playing) {
        this.advance((this.rate * (now - (this.#lastTick ?? now))) / 1000);
        this.#lastTick = now;
      }
      this.#drawPending = false;
      if (byId("play")) showingFailure(() => this.paint()); // unless a contact sheet has taken the page's place
      if (this.playing) this.redraw();
    });
  }
}
