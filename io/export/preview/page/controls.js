// Mouse and touch, and the controls that both pages have.

const CLICK_TOLERANCE = 4; // pixels that a pointer may move in a click
const ORBIT_DEGREES_PER_PIXEL = 0.35;

// `pick(across, down)` is told of a click, in shares of the canvas.
function bindView(viewer, canvas, pick, wheelZooms = () => true) {
  const { camera } = viewer;
  const pointers = new Map();
  let travel = 0;
  on(canvas, "contextmenu", (event) => event.preventDefault());
  on(canvas, "pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    travel = pointers.size === 1 ? 0 : Infinity;
  });
  on(canvas, "pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    const spanFrom = ({ clientX, clientY }) => Math.hypot(clientX - other.clientX, clientY - other.clientY) + 1;
    pointers.set(event.pointerId, event);
    travel += Math.hypot(across, down);
    if (other) camera.zoom(spanFrom(event) / spanFrom(last));
    const aspect = canvas.clientWidth / canvas.clientHeight;
    const panSpan = canvas.clientHeight * pointers.size;
    if (other || event.shiftKey || event.buttons > 1) camera.pan(across / panSpan, -down / panSpan, aspect);
    else camera.orbit(-across * ORBIT_DEGREES_PER_PIXEL, down * ORBIT_DEGREES_PER_PIXEL);
    viewer.redraw();
  });
  for (const type of ["pointerup", "pointercancel"]) on(canvas, type, (event) => pointers.delete(event.pointerId));
  // The first click of two may have opened the panel and so moved the picture.
  on(canvas, "click", ({ detail, offsetX, offsetY }) => {
    if (detail < 2 && travel <= CLICK_TOLERANCE) pick(offsetX / canvas.clientWidth, offsetY / canvas.clientHeight);
  });
  on(canvas, "dblclick", () => viewer.frameView());
  on(canvas, "wheel", (event) => {
    if (!wheelZooms(event)) return;
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.0015 : 0.05)));
    viewer.redraw();
  });
}

function bindTimeline(viewer) {
  const { timeline } = viewer;
  const { canvas } = timeline;
  const scrub = (event) => viewer.seek(Math.round(timeline.sampleAt(event.offsetX)));
  on(canvas, "pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    scrub(event);
  });
  on(canvas, "pointermove", (event) => {
    if (canvas.hasPointerCapture(event.pointerId)) scrub(event);
    canvas.title = timeline
      .warningsAt(event.offsetX)
      .slice(0, 8)
      .map(({ message }) => message)
      .join("\n");
  });
}

function bindButtons(viewer) {
  on(byId("play"), "click", () => viewer.togglePlay());
  on(byId("rewind"), "click", () => viewer.seek(0));
  on(byId("back"), "click", () => viewer.step(-1));
  on(byId("forward"), "click", () => viewer.step(1));
  on(byId("rate"), "change", (event) => (viewer.rate = Number(event.target.value)));
  for (const setting of Object.keys(CHOICES))
    on(byId(setting), "click", (event) => viewer.choose(setting, event.target.value));
  for (const button of byId("overlay").children) on(button, "click", () => viewer.toggleOverlay(button.value));
  on(byId("copy"), "click", () => viewer.copyAddress());
  on(byId("help"), "click", () => viewer.toggleSection("keys"));
  on(byId("warning-count"), "click", () => viewer.toggleSection("warnings"));
  on(byId("deselect"), "click", () => viewer.select(null));
  on(byId("note"), "click", () => showNote());
}

function bindSearch(viewer) {
  const field = byId("find");
  on(field, "input", () => {
    const { ids, objects } = viewer.shot;
    const typed = field.value.toLowerCase();
    const found = objects[ids.get(field.value)] ?? objects.find(({ name }) => name.toLowerCase().includes(typed));
    viewer.select(typed && found ? found.name : null);
    field.ariaInvalid = typed !== "" && !found;
  });
  on(field, "keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") viewer.frameView();
    if (event.key === "Escape") Object.assign(field, { value: "", ariaInvalid: false });
  });
}

function bindControls(viewer) {
  for (const bind of [bindButtons, bindSearch, bindKeys]) bind(viewer);
  on(window, "textureload", () => viewer.redraw());
  on(viewer.renderer.canvas, "webglcontextlost", () =>
    showFailure("the graphics card was reset. Load the page again."),
  );
  window.kiln = viewer; // for the console, and for tests
}
