// Uses an observer's page in headless Chromium, and prints what it saw as JSON.
// Usage: node drive_observer.cjs CHROMIUM PAGE.html
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [executablePath, file] = process.argv.slice(2);

// It draws again, since a WebGL picture can be read only until it is shown.
const shown = (page) =>
  page.evaluate(() => {
    kiln.paint();
    const texts = ["frame", "own-time", "world-time", "speed"].map((id) => document.getElementById(id).textContent);
    return { texts, picture: kiln.three.domElement.toDataURL(), glError: kiln.three.getContext().getError() };
  });

(async () => {
  const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader", "--disable-quic"] });
  try {
    const page = await browser.newPage({ viewport: { width: 700, height: 500 }, offline: true });
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await page.goto(pathToFileURL(file).href);
    const states = [await shown(page)];
    for (const key of ["End", "d"]) {
      await page.keyboard.press(key);
      states.push(await shown(page));
    }
    errors.push(...states.map(({ glError }) => glError).filter(Boolean));
    const pictures = new Set(states.map(({ picture }) => picture)).size;
    const summary = await page.textContent("#summary");
    console.log(JSON.stringify({ errors, pictures, last: states[1].texts, summary }));
  } finally {
    await browser.close();
  }
})();
