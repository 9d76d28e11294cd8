// Uses a preview in headless Chromium as a person would, and prints what it saw as JSON.
// Usage: node drive_preview.cjs CHROMIUM PREVIEW.html BODY_TO_CLICK
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [executablePath, preview, bodyToClick] = process.argv.slice(2);

const drawn = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

async function frameShown(page) {
  await drawn(page);
  return Number(await page.textContent("#frame"));
}

// Draws again, since a WebGL picture can be read only until it is shown.
const picture = (page) =>
  page.evaluate(() => {
    kiln.renderer.draw(kiln);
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
  await page.fill("#find", bodyToClick);
  await page.press("#find", "Enter");
  await page.fill("#find", "");
  await drawn(page);
  await page.click("#view");
  await drawn(page);
  return (await page.isVisible("#inspector")) ? page.textContent("#inspector h2") : null;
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
    seen.frames = await useTransport(page);
    seen.idle = await idleActions(page);
    seen.clicked = await clickBody(page);
    seen.warnings = await page.locator("#warnings button").allTextContents();
    seen.glError = await page.evaluate(() => kiln.renderer.gl.getError());
    seen.states = await allStates(page);
    seen.tracks = await allTracks(page);
    console.log(JSON.stringify(seen));
  } finally {
    await browser.close();
  }
}

main();
