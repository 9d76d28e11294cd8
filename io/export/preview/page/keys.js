// The keyboard.

const KEY_ORBIT_DEGREES = 7.5;
const KEY_PAN_SHARE = 0.06;
const KEY_ZOOM = 1.25;

// Whether the control that has the focus needs the key for itself. Every other key is a shortcut.
function needsKey(control, key) {
  if (control.matches("input[type=search]")) return key !== "Escape";
  if (control.matches("input[type=range]")) return ["ArrowLeft", "ArrowRight", "Home", "End"].includes(key);
  return key === " " && control.matches("button, select");
}

// A control gives up the focus when it is done with, so that all the shortcuts work again.
function bindFocus() {
  let byPointer = false;
  on(window, "pointerdown", () => (byPointer = true));
  on(window, "keydown", ({ key, target, isComposing }) => {
    byPointer = false;
    if (!isComposing && (key === "Escape" || (key === "Enter" && target.matches("input")))) target.blur();
  });
  const releaseOn = (type, controls) => on(window, type, ({ target }) => byPointer && target.closest(controls)?.blur());
  releaseOn("click", "button, input[type=range]");
  releaseOn("change", "select, input[type=range]");
}

function keyActions(viewer) {
  const { camera } = viewer;
  const cycle = (setting) => () => {
    const values = CHOICES[setting];
    if (!byId(setting).hidden) viewer.choose(setting, values[(values.indexOf(viewer[setting]) + 1) % values.length]);
  };
  const move = (right, up) => (event) => {
    if (event.shiftKey) camera.pan(-right * KEY_PAN_SHARE, -up * KEY_PAN_SHARE);
    else camera.orbit(right * KEY_ORBIT_DEGREES, up * KEY_ORBIT_DEGREES);
  };
  const overlays = Object.keys(OVERLAY_KINDS).map((name, i) => [i + 1, () => viewer.toggleOverlay(name)]);
  return {
    " ": () => viewer.togglePlay(),
    arrowleft: (event) => viewer.step(event.shiftKey ? -10 : -1),
    arrowright: (event) => viewer.step(event.shiftKey ? 10 : 1),
    home: () => viewer.seek(0),
    end: () => viewer.seek(Infinity),
    w: move(0, 1),
    a: move(-1, 0),
    s: move(0, -1),
    d: move(1, 0),
    "+": () => camera.zoom(KEY_ZOOM),
    "=": () => camera.zoom(KEY_ZOOM),
    "-": () => camera.zoom(1 / KEY_ZOOM),
    f: () => viewer.frameView(),
    "/": () => byId("find").select(),
    ",": () => viewer.selectNext(-1),
    ".": () => viewer.selectNext(1),
    n: (event) => viewer.visitNext(event.shiftKey ? -1 : 1),
    escape: () => {
      viewer.select(null);
      showNote();
    },
    c: cycle("colour"),
    g: cycle("geometry"),
    b: cycle("bakes"),
    ...Object.fromEntries(overlays),
    l: () => viewer.copyAddress(),
    "?": () => viewer.toggleSection("keys"),
  };
}

function bindKeys(viewer) {
  bindFocus();
  const actions = keyActions(viewer);
  on(window, "keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    if (!action || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (needsKey(event.target, event.key)) return;
    event.preventDefault();
    action(event);
    viewer.redraw();
  });
}
