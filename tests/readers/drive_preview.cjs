// Uses a preview in headless Chromium as a person would, and prints what it saw as JSON.
// Usage: node drive_preview.cjs CHROMIUM PAGE.html [BODY_TO_CLICK [--shortcuts]]. With no body, it is a wedge's page.
// The shortcuts are the same for every bake and slow to try, so they are tried only if asked for.
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [executablePath, preview, bodyToClick, triesShortcuts] = process.argv.slice(2);

const drawn = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

async function frameShown(page) {
  await drawn(page);
  return Number(await page.textContent("#frame"));
}

// Draws again, since a WebGL picture can be read only until it is shown.
const picture = (page) =>
  page.evaluate(() => {
    kiln.drawPicture();
    return kiln.renderer.canvas.toDataURL();
  });

// Every body at every sample, and halfway between.
const allStates = (page) =>
  page.evaluate(() =>
    Array.from({ length: 2 * kiln.shot.lastSample + 1 }, (_, half) => ({
      frame: kiln.shot.frameOf(half / 2),
      bodies: kiln.shot.statesAt(half / 2).map((state, id) => ({ ...state, name: kiln.shot.bodies[id].name })),
    })),
  );

// The points of each deformable, set of particles and liquid at every sample.
const allTracks = (page) =>
  page.evaluate(() => {
    const samples = Array.from({ length: kiln.shot.lastSample + 1 }, (_, sample) => sample);
    const pointsOf = (track) => samples.map((sample) => [...track.stateAt(sample).positions]);
    return Object.fromEntries(kiln.shot.tracks.map((track) => [track.name, pointsOf(track)]));
  });

// The shape, the rotation and the width of each grain of debris that is drawn, at the last sample.
const lastDebris = (page) =>
  page.evaluate(() =>
    kiln.shot.tracks
      .filter((track) => track.form === "debris")
      .map((track) => track.stateAt(kiln.shot.lastSample))
      .map(({ shapes, rotations, widths }) => ({ shapes: [...shapes], rotations, widths: [...widths] })),
  );

async function useTransport(page) {
  const frames = {};
  await page.waitForFunction(() => kiln.playing && kiln.sample > 2);
  for (const key of ["Home", "ArrowRight", "End"]) {
    await page.keyboard.press(key);
    frames[key] = await frameShown(page);
  }
  await page.click("#timeline", { position: { x: 1, y: 50 } });
  frames.scrubbed = await frameShown(page);
  return frames;
}

// The names of the actions that left the picture as it was.
async function idleActions(page) {
  const drag = async () => {
    await page.mouse.move(300, 200);
    await page.mouse.down();
    await page.mouse.move(340, 210);
    await page.mouse.up();
  };
  const actions = { step: () => page.click("#forward"), orbit: drag, zoom: () => page.mouse.wheel(0, 100) };
  for (const value of ["sleep", "speed", "collision"]) actions[value] = () => page.click(`button[value=${value}]`);
  const idle = [];
  for (const [name, action] of Object.entries(actions)) {
    const before = await picture(page);
    await action();
    await drawn(page);
    if ((await picture(page)) === before) idle.push(name);
  }
  return idle;
}

// Finds the body by name to bring it to the middle of the view, drops the selection, and clicks there.
async function clickBody(page) {
  await page.click("#find");
  await page.keyboard.type(bodyToClick);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await drawn(page);
  await page.click("#view");
  await drawn(page);
  return (await page.isVisible("#inspector")) ? page.textContent("#inspector h2") : null;
}

// All that a shortcut can change.
async function playerState(page) {
  const frame = await frameShown(page);
  return `${frame} ${await page.evaluate(() => [kiln.playing, kiln.colour, kiln.geometry])}`;
}

// The shortcuts among `keys` that do nothing. They leave the page paused.
async function deadKeys(page, keys) {
  const dead = [];
  for (const key of keys) {
    await page.evaluate(() => kiln.seek(0));
    const before = await playerState(page);
    await page.keyboard.press(key);
    if ((await playerState(page)) === before) dead.push(key);
  }
  await page.evaluate(() => kiln.seek(0));
  return dead;
}

// Each of `uses` works a control and then leaves it. Returns the shortcuts that are dead after each.
async function deadKeysAfter(page, uses) {
  const dead = [];
  for (const [name, use] of Object.entries(uses)) {
    await use();
    // Tab leads to a button, which Space would press.
    const keys = name.endsWith("Tab") ? ["c"] : ["c", "ArrowRight", "Space"];
    dead.push(...(await deadKeys(page, keys)).map((key) => `${key} after ${name}`));
  }
  return dead;
}

// A way to leave the control by each of the keys, and by a click elsewhere.
function waysToLeave(page, control, keys, elsewhere) {
  const ways = keys.map((key) => [key, () => page.keyboard.press(key)]);
  ways.push(["a click", () => page.click(elsewhere)]);
  const uses = ways.map(([name, leave]) => [`${control}, ${name}`, () => page.focus(control).then(leave)]);
  return Object.fromEntries(uses);
}

const sharedUses = (page, elsewhere) => ({
  ...waysToLeave(page, "#rate", ["Escape"], elsewhere),
  "a button": () => page.click("#forward"),
  "a choice of rate": async () => {
    await page.click("#rate");
    await page.keyboard.press("ArrowUp");
    await page.keyboard.press("Enter");
  },
});

// The text has every shortcut's key in it, and is edited with the others.
async function typeInSearch(page) {
  await page.evaluate(() => kiln.seek(3));
  const before = await playerState(page);
  await page.click("#find");
  await page.keyboard.type("c g!");
  for (const key of ["Backspace", "Home", "f", "ArrowRight", "End"]) await page.keyboard.press(key);
  const text = await page.inputValue("#find");
  const undisturbed = (await playerState(page)) === before;
  await page.keyboard.press("Escape");
  return { text, undisturbed, afterEscape: await page.inputValue("#find") };
}

async function usePreview(page, seen) {
  seen.frames = await useTransport(page);
  seen.idle = await idleActions(page);
  if (triesShortcuts) seen.typed = await typeInSearch(page);
  seen.clicked = await clickBody(page);
  if (triesShortcuts) {
    seen.deadKeys = await deadKeysAfter(page, {
      ...waysToLeave(page, "#find", ["Escape", "Enter", "Tab"], "#view"),
      ...sharedUses(page, "#view"),
    });
  }
  seen.warnings = await page.locator("#warnings button").allTextContents();
  seen.states = await allStates(page);
  seen.tracks = await allTracks(page);
  seen.debris = await lastDebris(page);
}

async function useWedge(page, seen) {
  await page.waitForFunction(() => kiln.playing && kiln.frames > 2);
  await page.keyboard.press("Home");
  const first = await frameShown(page);
  await page.press("#clock", "ArrowRight");
  seen.slid = (await frameShown(page)) - first;
  const tile = "figure canvas";
  seen.deadKeys = await deadKeysAfter(page, {
    ...waysToLeave(page, "#clock", ["Escape", "Enter"], tile),
    ...waysToLeave(page, "#size", ["Escape", "Enter", "Tab"], tile),
    ...sharedUses(page, tile),
    "a click on a slider": () => page.click("#clock"),
  });
}

async function main() {
  const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader", "--disable-quic"] });
  try {
    const page = await browser.newPage({ viewport: { width: 700, height: 500 }, offline: true });
    const seen = { errors: [], requests: 0 };
    page.on("pageerror", (error) => seen.errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && seen.errors.push(message.text()));
    page.on("request", () => ++seen.requests);
    await page.goto(pathToFileURL(preview).href);
    await (bodyToClick === undefined ? useWedge : usePreview)(page, seen);
    seen.glError = await page.evaluate(() => kiln.renderer.gl.getError());
    console.log(JSON.stringify(seen));
  } finally {
    await browser.close();
  }
}

main();
