// What review_preview.cjs does with a page, and how it looks at one.

const drawn = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

// Where a point of the scene is, in pixels from the top left of a picture, with the size of that.
const placeOf = (page, point, canvas = "#view") =>
  page.evaluate(
    ([point, canvas]) => {
      const { axes, target, distance } = kiln.camera;
      const [x, y, z] = axes.map((axis) => axis.reduce((sum, part, i) => sum + part * (point[i] - target[i]), 0));
      const { width, height } = document.querySelector(canvas).getBoundingClientRect();
      const pixels = Math.min(height, width / 1.6) / (2 * (distance - z) * Math.tan((16 * Math.PI) / 180));
      return { x: width / 2 + x * pixels, y: height / 2 - y * pixels, width, height };
    },
    [point, canvas],
  );

async function clickAt(page, point, canvas = "#view") {
  await drawn(page);
  const { x, y } = await placeOf(page, point, canvas);
  await page.click(canvas, { position: { x, y } });
  return selection(page);
}

// The name on the card, or null.
async function selection(page) {
  await drawn(page);
  return (await page.isVisible("#inspector")) ? page.textContent("#inspector h2") : null;
}

// Red, green and blue. It draws again, since a WebGL picture can be read only until it is shown.
async function colourAt(page, point) {
  await drawn(page);
  return page.evaluate(
    ({ x, y }) => {
      kiln.drawPicture();
      const pen = new OffscreenCanvas(1, 1).getContext("2d");
      pen.drawImage(kiln.renderer.canvas, -Math.floor(x), -Math.floor(y));
      return [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3);
    },
    await placeOf(page, point),
  );
}

async function textOf(page, selector) {
  await drawn(page);
  return page.innerText(selector);
}

async function legend(page) {
  await drawn(page);
  return page.locator("#legend li").allTextContents();
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

// As a person does who pastes another address into the open tab.
async function openHash(page, hash) {
  await page.goto(`${page.url().split("#")[0]}#${hash}`);
  await drawn(page);
}

// All that an address should carry.
const viewOf = (page) =>
  page.evaluate(() => {
    const { frame, playing, colour, geometry, selectedName, warning, overlays, camera } = kiln;
    const place = [camera.yaw, camera.pitch, camera.distance, ...camera.target];
    return { choices: [frame, playing, colour, geometry, selectedName, warning, ...overlays], place };
  });

module.exports = { clickAt, colourAt, drawn, legend, openHash, placeOf, press, selection, textOf, viewOf };
