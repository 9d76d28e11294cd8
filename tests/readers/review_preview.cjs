// Reviews shots in headless Chromium with clicks and key presses, and fails if a page does not do as the manual says.
// Usage: node review_preview.cjs CHROMIUM FOLDER, with the folder that review_pages.py makes.
const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");
const tools = require("./review_tools.cjs");

const { clickAt, colourAt, drawn, legend, openHash, placeOf, press, selection, textOf, viewOf } = tools;
const [executablePath, folder] = process.argv.slice(2);

const PHONE = { width: 390, height: 760 };
const FRONT = "camera=0,5,1&target=0,1.2,0";
const HIDDEN = [0, 0.2, -1];

const isRed = ([r, g, b]) => r > 1.8 * g && r > 1.8 * b;
const isPink = ([r, g, b]) => r > g + 40 && b > g - 20;
const apart = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));

async function assertSameView(page, expected) {
  const { choices, place } = await viewOf(page);
  assert.deepEqual(choices, expected.choices);
  assert.ok(apart(place, expected.place) < 0.02, `${place} is not ${expected.place}`);
}

const reviews = {
  async "the address follows the view, into another window and an open tab"(open) {
    const page = await open("yard.html#frame=2");
    await page.mouse.move(300, 200);
    await page.mouse.down();
    await page.mouse.move(340, 215);
    await page.mouse.up();
    await press(page, "Shift+D", "+", "ArrowRight", "c", "g", "3", "/");
    await page.keyboard.type("(far");
    await press(page, "Tab");
    await page.waitForURL(/frame=3/);
    await page.click("#copy");
    assert.match(await textOf(page, "#note:not(:empty)"), /Copied/);
    const [copied, view] = [await page.evaluate(() => navigator.clipboard.readText()), await viewOf(page)];
    assert.equal(copied, page.url());
    assert.deepEqual(view.choices, [3, false, "sleep", "collision", "right & (far)", -1, "glue"]);
    await assertSameView(await open(`yard.html#${copied.split("#")[1]}`, PHONE), view);

    await openHash(page, "frame=5&camera=1,2,-3&colour=sped&select=<img src=x>&size=2&geometry=collision");
    assert.deepEqual((await viewOf(page)).choices, [5, false, "material", "collision", null, -1]);
    assert.equal((await textOf(page, "#note")).match(/Passed over/g).length, 4);
    await openHash(page, copied.split("#")[1]);
    await assertSameView(page, view);
    await openHash(page, "frame=20)");
    assert.match(await textOf(page, "#note"), /frame=20\)/);
    assert.ok(await page.isHidden("#status"));
  },

  async "a warning frames and marks its bodies"(open) {
    const page = await open("yard.html#frame=4");
    await page.click("#warning-count");
    for (const [name, x, other] of [
      ["<b>left</b>", -2.85, 3],
      ["right & (far)", 3.15, -3],
    ]) {
      await page.click(`#warnings button:has-text("${name}")`);
      assert.equal(await selection(page), name);
      for (const side of [-0.25, 0.25]) assert.ok(isPink(await colourAt(page, [x + side, 0.2, 0])), `${name} ${side}`);
      const { x: across, width } = await placeOf(page, [other, 0.2, 0]);
      assert.ok(across < 0 || across > width, "the other pair is still in view");
    }
    await press(page, "Shift+N");
    assert.equal(await selection(page), "<b>left</b>");
    assert.equal(await page.locator("#panel b").count(), await page.locator("#warnings button").count());
  },

  async "all that is drawn can be clicked, shows through, and is in the legend"(open) {
    const page = await open(`yard.html#frame=4&${FRONT}`);
    assert.equal(await clickAt(page, HIDDEN), "screen");
    await openHash(page, `frame=4&${FRONT}&select=lamp`);
    const covered = await colourAt(page, HIDDEN);
    await openHash(page, `frame=4&${FRONT}&select=hidden`);
    assert.ok(apart(await colourAt(page, HIDDEN), covered) > 40, "the selected body is still hidden");
    assert.equal(await clickAt(page, [-1.5, 0.33, 0]), "flames");
    assert.equal(await clickAt(page, [1.5, 0.2, 0]), "pool");
    assert.equal(await clickAt(page, [1.5, 0.2, 0]), "ground");
    assert.notEqual(await clickAt(page, [-1.5, 2.2, 0]), "goal");
    await press(page, "g");
    assert.equal(await clickAt(page, [-1.5, 2.2, 0]), "goal");

    await openHash(page, "frame=4&camera=180,5,1&target=0,1.2,0");
    assert.ok(isRed(await colourAt(page, [0, 0.2, -1.2])));
    assert.match((await legend(page)).join(), /static.*red.*pool.*glowing|red.*static.*pool.*glowing/);
    assert.equal(
      await page.locator("#legend li:has-text('red') i").evaluate((i) => i.style.backgroundColor),
      "rgb(255, 0, 0)",
    );
    await press(page, "c");
    assert.deepEqual((await legend(page)).sort(), ["awake", "static"]);
    await press(page, "c");
    assert.match((await legend(page)).join(), /^static,liquid, speed not shown,0 to [\d.]+ m\/s or more$/);
  },

  async "overlays show contacts, joints and the load on glue"(open) {
    const page = await open("yard.html#frame=4&camera=0,5,4&target=0.7,2.4,0");
    for (const [name, point] of [
      ["joints", [1.5, 2.6, 0]],
      ["glue", [0, 2.33, 0]],
    ]) {
      const before = await colourAt(page, point);
      await page.click(`button[value=${name}]`);
      assert.ok(apart(await colourAt(page, point), before) > 60, name);
    }
    assert.ok(isRed(await colourAt(page, [0, 2.33, 0])), "glue that is nearly at its strength");
    assert.equal(await clickAt(page, [0.1, 2.1, 0.2]), "hung");
    assert.match(await textOf(page, "#inspector"), /1, at most 94% loaded, with ceiling/);
    assert.equal(await clickAt(page, [1.5, 2, 0.1]), "lamp");
    assert.match(await textOf(page, "#inspector"), /1, at most 19.6 N, with the world/);

    await openHash(page, "frame=4&camera=0,5,8&target=0,0.2,-1&select=hidden");
    const [corner, before] = [[0.2, 0.005, -0.8], await colourAt(page, [0.2, 0.005, -0.8])];
    await press(page, "1");
    assert.ok(apart(await colourAt(page, corner), before) > 40, "no contact at a corner");
    assert.match(await textOf(page, "#inspector"), /Their sum\s+0, 98.1, 0 N/);
    assert.match((await legend(page)).join(), /contact, 0 to/);
  },

  async "it works by keyboard at 390 px"(open) {
    const page = await open("yard.html#frame=4", PHONE);
    const reached = new Set();
    for (let tabs = 0; tabs < 18; ++tabs) {
      await press(page, "Tab");
      const { id, value, left, right } = await page.evaluate(() => {
        const { id, value } = document.activeElement;
        return { id, value, ...document.activeElement.getBoundingClientRect().toJSON() };
      });
      assert.ok(left >= 0 && right <= PHONE.width, `${id || value} is off the screen`);
      reached.add(id || value);
    }
    for (const control of ["find", "speed", "collision", "glue", "copy", "play", "warning-count"]) {
      assert.ok(reached.has(control), control);
    }
    await press(page, "Escape", "/", "h", "u", "Enter");
    assert.equal(await selection(page), "hung");
    const [picture, panel] = await Promise.all(["#view", "#panel"].map((id) => page.locator(id).boundingBox()));
    assert.ok(picture.height > 250 && panel.y >= picture.y + picture.height, "the card covers the picture");
    assert.ok(apart((await viewOf(page)).place.slice(3), [0, 2.2, 0]) < 0.01);
    await press(page, ".", "d", "w", "?");
    assert.equal(await selection(page), "lamp");
    assert.deepEqual((await viewOf(page)).place.slice(0, 2), [39.5, 29.5]);
    assert.ok(await page.isVisible("#keys"));
  },

  async "meshes, pieces and cloth have their textures, and cast shadows"(open) {
    const page = await open("textured.html#frame=1&camera=0,10,1");
    // The image is red where u is under a quarter and v over three quarters.
    for (const [x, y, z, shift] of [
      [0, 0, 1, 0.25],
      [1.5, 0.8, 1, 0.25],
      [-1.5, 0.3, 0, 0],
    ]) {
      const at = (u, v) => colourAt(page, [x + ((u - shift + 1) % 1), y + v - shift, z]);
      assert.ok(isRed(await at(0.12, 0.87)) && !isRed(await at(0.6, 0.87)) && !isRed(await at(0.12, 0.4)), `at ${x}`);
    }
    assert.ok((await legend(page)).includes("tiles"));
    await press(page, "1");
    assert.match(await textOf(page, "#note"), /--forces/);
    await openHash(page, "frame=1&camera=0,89,1");
    const [shaded, lit] = [await colourAt(page, [1.2, 0, -0.3]), await colourAt(page, [-0.4, 0, 0.8])];
    assert.ok(shaded[0] < 0.8 * lit[0], `${shaded} is no shadow beside ${lit}`);
  },

  async "a character's skin moves with its bodies, and each map has its own place"(open) {
    const page = await open("knight.html#frame=20");
    const { name, position } = await page.evaluate(() => {
      const id = kiln.shot.bodies.findIndex(({ name }) => /head/i.test(name));
      const { rotation, position } = kiln.view.states[id];
      const centre = new THREE.Vector3(...kiln.shot.bodies[id].centre).applyQuaternion(
        new THREE.Quaternion(...rotation),
      );
      return { name: kiln.shot.bodies[id].name, position: centre.add(new THREE.Vector3(...position)).toArray() };
    });
    await openHash(page, `frame=20&camera=0,80,2&target=${position}`);
    assert.deepEqual((await legend(page)).sort(), ["mail", "tabard", "unnamed"]);
    assert.equal(await clickAt(page, position), name);
    await openHash(page, "frame=20&camera=0,0,1&target=5.5,1,0");
    assert.ok(isRed(await colourAt(page, [5.4, 1.1, 0])), "the red corner does not fill a quarter");
    for (const [x, y] of [
      [5.6, 1.1],
      [5.4, 0.9],
    ])
      assert.ok(!isRed(await colourAt(page, [x, y, 0])), `${x}, ${y}`);
  },

  async "a wedge names a body, keeps its filter on Back, and leads to what was missed"(open) {
    const page = await open("tries/wedge.html#frame=1", PHONE);
    await page.click("#filters button:has-text('missed')");
    assert.equal(await clickAt(page, [0, 0.25, 0], "figure:not([hidden]) canvas"), "puck");
    assert.match(await textOf(page, "#inspector"), /Variation\s+#1[^]*Speed\s+6 m\/s/);
    await press(page, "1", "d");
    const view = await viewOf(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
    await page.click("figure:not([hidden]) figcaption a");
    await page.waitForSelector("#variation:not([hidden])");
    assert.match(await textOf(page, "#variation"), /bodies.puck.velocity\[0\]\s+6\s[^]*"puck"/);
    await page.goBack();
    await page.waitForSelector("figure[hidden]", { state: "attached" });
    assert.deepEqual(await page.locator("figure:not([hidden]) figcaption a").allTextContents(), ["#1"]);
    await assertSameView(page, view);
  },

  async "a failed golden shows both bakes"(open) {
    const page = await open("slide.html#frame=13&camera=0,30,0.8");
    assert.match(await textOf(page, "#about"), /slide failed[^]*"puck"/);
    const isGhost = ([r, , b]) => b > r + 45;
    assert.ok(isGhost(await colourAt(page, [0, 0.1, 0])), "the golden is not drawn");
    assert.ok(!isGhost(await colourAt(page, [0, 0.25, -2])), "a body that agrees is marked");
    const moved = await page.evaluate(() => kiln.view.states[kiln.shot.ids.get("puck")].position);
    assert.equal(await clickAt(page, moved), "puck");
    assert.match(await textOf(page, "#inspector"), new RegExp(`Off the golden\\s+${Number(moved[0].toFixed(2))} m`));
    await press(page, "b");
    assert.ok(!isGhost(await colourAt(page, [0, 0.1, 0])));
    await page.click("button[value=golden]");
    await press(page, "Escape");
    assert.equal(await clickAt(page, [0, 0.25, 0]), "puck");
  },
};

async function main() {
  const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader", "--disable-quic"] });
  const context = await browser.newContext({ offline: true, permissions: ["clipboard-read", "clipboard-write"] });
  context.setDefaultTimeout(60000);
  for (const [name, review] of Object.entries(reviews)) {
    const errors = [];
    const open = async (address, viewport = { width: 860, height: 500 }) => {
      const page = await context.newPage();
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      await page.setViewportSize(viewport);
      await page.goto(`${pathToFileURL(folder).href}/${address}`);
      await drawn(page);
      return page;
    };
    try {
      await review(open);
      assert.deepEqual(errors, []);
    } catch (error) {
      console.error(`${name}:`, error, errors);
      process.exitCode = 1;
    }
    for (const page of context.pages()) await page.close();
  }
  await browser.close();
}

main();
