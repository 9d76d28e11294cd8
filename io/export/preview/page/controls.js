// Mouse, touch and keyboard.

const CLICK_SLACK = 4; // pixels that a pointer may move in a click
const ORBIT_DEGREES_PER_PIXEL = 0.35;

function bindView(viewer) {
  const { camera, renderer } = viewer;
  const { canvas } = renderer;
  const pointers = new Map();
  let travel = 0;
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    travel = pointers.size === 1 ? 0 : Infinity;
  };
  canvas.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    const spanFrom = ({ clientX, clientY }) => Math.hypot(clientX - other.clientX, clientY - other.clientY) + 1;
    pointers.set(event.pointerId, event);
    travel += Math.hypot(across, down);
    if (other) camera.zoom(spanFrom(event) / spanFrom(last));
    const panSpan = canvas.clientHeight * pointers.size;
    if (other || event.shiftKey || event.buttons > 1) camera.pan(across / panSpan, -down / panSpan);
    else camera.orbit(-across * ORBIT_DEGREES_PER_PIXEL, down * ORBIT_DEGREES_PER_PIXEL);
    viewer.redraw();
  };
  canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointerup = (event) => {
    if (!pointers.delete(event.pointerId) || event.button !== 0 || travel > CLICK_SLACK) return;
    viewer.select(renderer.bodyAt(event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight));
  };
  canvas.ondblclick = () => viewer.frameView();
  canvas.onwheel = (event) => {
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.0015 : 0.05)));
    viewer.redraw();
  };
}

function bindTimeline(viewer) {
  const { timeline } = viewer;
  const { canvas } = timeline;
  const scrub = (event) => viewer.seek(Math.round(timeline.sampleAt(event.offsetX)));
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    scrub(event);
  };
  canvas.onpointermove = (event) => {
    if (canvas.hasPointerCapture(event.pointerId)) scrub(event);
    canvas.title = timeline
      .warningsAt(event.offsetX)
      .slice(0, 8)
      .map(({ message }) => message)
      .join("\n");
  };
}

function bindButtons(viewer) {
  byId("play").onclick = () => viewer.togglePlay();
  byId("rewind").onclick = () => viewer.seek(0);
  byId("back").onclick = () => viewer.step(-1);
  byId("forward").onclick = () => viewer.step(1);
  byId("rate").onchange = (event) => (viewer.rate = Number(event.target.value));
  for (const setting of Object.keys(CHOICES))
    byId(setting).onclick = (event) => viewer.choose(setting, event.target.value);
  // A clicked button gives the focus back, so that Space still plays.
  addEventListener("click", (event) => event.detail > 0 && event.target.closest("button")?.blur());
}

function bindSearch(viewer) {
  const field = byId("find");
  const names = viewer.shot.objects.map(({ name }) => name);
  field.oninput = () => {
    const typed = field.value.toLowerCase();
    const exact = names.indexOf(field.value);
    viewer.select(exact >= 0 || !typed ? exact : names.findIndex((name) => name.toLowerCase().includes(typed)));
    field.ariaInvalid = typed !== "" && viewer.selected < 0;
  };
  field.onkeydown = (event) => event.key === "Enter" && viewer.frameView();
}

function bindKeys(viewer) {
  const cycle = (setting) => {
    const values = CHOICES[setting];
    viewer.choose(setting, values[(values.indexOf(viewer[setting]) + 1) % values.length]);
  };
  const actions = {
    " ": () => viewer.togglePlay(),
    arrowleft: (event) => viewer.step(event.shiftKey ? -10 : -1),
    arrowright: (event) => viewer.step(event.shiftKey ? 10 : 1),
    home: () => viewer.seek(0),
    end: () => viewer.seek(Infinity),
    escape: () => viewer.select(-1),
    f: () => viewer.frameView(),
    c: () => cycle("colour"),
    g: () => cycle("geometry"),
  };
  addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    const taken = event.target.matches(event.key === " " ? "input, select, button" : "input, select");
    if (!action || taken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event);
  });
}

function bindControls(viewer) {
  for (const bind of [bindView, bindTimeline, bindButtons, bindSearch, bindKeys]) bind(viewer);
  new ResizeObserver(() => viewer.redraw()).observe(viewer.renderer.canvas);
}
