// The options that follow the # in the page's address. They set the view, and then follow it.
//
// An option has `read(text, all)`, which is given null if it is missing and throws BadOption, and may have `write()`,
// which gives null for the default. One that `repeats` reads and writes lists.

const ADDRESS_DELAY = 250; // ms; browsers refuse an address that changes all the time

class BadOption extends Error {}

function numbersIn(text, fewest, most) {
  const numbers = text.split(",").filter(Boolean).map(Number);
  if (numbers.every(Number.isFinite) && numbers.length >= fewest && numbers.length <= most) return numbers;
  const count = fewest === most ? `${most} ` : most === 3 ? "up to 3 " : "";
  throw new BadOption(most === 1 ? "it takes a number" : `it takes ${count}numbers, with commas between them`);
}

function oneOf(text, words) {
  if (words.includes(text)) return text;
  throw new BadOption(`it takes ${words.slice(0, -1).join(", ")} or ${words.at(-1)}`);
}

// Chat and mail programs leave a last bracket or stop out of a link, so only commas stay as they are.
function addressText(pairs) {
  const escaped = (text) =>
    encodeURIComponent(text)
      .replace(/[!'()*]|\.$/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)
      .replace(/%2C(?!$)/g, ",");
  return pairs.map(([name, text]) => `${name}=${escaped(String(text))}`).join("&");
}

class Address {
  #known = null; // the hash as it was last read or written
  #timer = null;
  #follows = false;

  // The options are read in their order.
  constructor(options) {
    this.options = options;
  }

  // Returns whether all of it was sound.
  read() {
    const given = new URLSearchParams((this.#known = location.hash).slice(1));
    const notes = [];
    const passOver = (name, reason) => {
      notes.push(`Passed over “${name}=${given.getAll(name).join(", ")}” in the address: ${reason}.`);
      given.delete(name);
    };
    for (const name of new Set(given.keys()))
      if (!Object.hasOwn(this.options, name)) passOver(name, "there is no such option");
    for (const [name, option] of Object.entries(this.options)) {
      const read = () => option.read(option.repeats ? given.getAll(name) : given.get(name), given);
      try {
        read();
      } catch (error) {
        if (!(error instanceof BadOption)) throw error;
        passOver(name, error.message);
        read();
      }
    }
    if (notes.length > 0) showNote(notes.join("\n"));
    return notes.length === 0;
  }

  // From now on it is written as the view changes. One that is put in the open tab is read, and `then` is called.
  follow(then = () => {}) {
    this.#follows = true;
    on(window, "click", () => this.write()); // a link may be about to leave the page
    on(window, "hashchange", () => {
      showNote();
      then(this.read());
    });
  }

  // Returns the whole address.
  write() {
    clearTimeout(this.#timer);
    this.#timer = null;
    const pairs = Object.entries(this.options).flatMap(([name, option]) =>
      [option.write?.() ?? []].flat().map((text) => [name, text]),
    );
    const url = withProperties(new URL(location.href), { hash: addressText(pairs) });
    // One that has been put there but not yet read must stay.
    if (location.hash === this.#known && url.hash !== location.hash) {
      history.replaceState(null, "", url);
      this.#known = location.hash;
    }
    return url.href;
  }

  writeSoon() {
    if (this.#follows) this.#timer ??= setTimeout(() => this.write(), ADDRESS_DELAY);
  }
}

const choiceOption = (player, setting, usual = CHOICES[setting][0]) => ({
  read: (text) => player.choose(setting, oneOf(text ?? usual, CHOICES[setting])),
  write: () => (player[setting] === usual ? null : player[setting]),
});

// The zoom is against the distance at which all the action is in view.
function cameraOptions({ camera, action }) {
  const middle = mix(action.low, action.high, 0.5);
  const usual = `${FIRST_ANGLES.yaw},${FIRST_ANGLES.pitch},1`;
  const readCamera = (text) => {
    const [yaw = FIRST_ANGLES.yaw, pitch = FIRST_ANGLES.pitch, zoom = 1] = numbersIn(text ?? "", 0, 3);
    if (zoom <= 0) throw new BadOption("the zoom must be above 0");
    camera.orbit(yaw - camera.yaw, pitch - camera.pitch);
    camera.frame(action);
    camera.zoom(zoom);
  };
  const writeCamera = () => {
    const zoom = camera.distanceFor(action) / camera.distance;
    const text = [(camera.yaw % 360).toFixed(2), camera.pitch.toFixed(2), zoom.toPrecision(5)].map(Number).join();
    return text === usual ? null : text;
  };
  const writeTarget = () => {
    const places = clamp(Math.ceil(4 - Math.log10(camera.distance)), 0, 12);
    const [own, first] = [camera.target, middle].map((point) => point.map((x) => Number(x.toFixed(places))).join());
    return own === first ? null : own;
  };
  return {
    camera: { read: readCamera, write: writeCamera },
    target: { read: (text) => (camera.target = text === null ? middle : numbersIn(text, 3, 3)), write: writeTarget },
  };
}

// Those of both pages.
function viewOptions(player) {
  const readOverlays = (text) => {
    const names = text?.split(",").filter(Boolean) ?? [];
    if (names.length > 0 && !player.shot.forces.areRecorded) throw new BadOption("it needs a bake with --forces");
    player.setOverlays(names.map((name) => oneOf(name, Object.keys(OVERLAY_KINDS))));
  };
  const readWarning = (text, all) => {
    player.select(null);
    if (text === null) return;
    const index = numbersIn(text, 1, 1)[0] - 1;
    if (!player.shot.warnings[index]) throw new BadOption("the bake has no such warning");
    player.visit(index, !all.has("camera") && !all.has("target"));
  };
  const readFrame = (text, all) => {
    if (text !== null) return player.seekFrame(numbersIn(text, 1, 1)[0]);
    if (all.has("warning")) return;
    player.seek(0);
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) player.togglePlay();
  };
  const readSelection = (name) => {
    if (name === null) return;
    if (!player.shot.ids.has(name)) throw new BadOption("nothing in the bake has that name");
    player.selectedName = name;
  };
  return {
    colour: choiceOption(player, "colour"),
    geometry: choiceOption(player, "geometry", player.shot.geometry),
    overlay: { read: readOverlays, write: () => [...player.overlays].join() || null },
    ...cameraOptions(player),
    warning: { read: readWarning, write: () => (player.warning < 0 ? null : player.warning + 1) },
    select: { read: readSelection, write: () => player.selectedName },
    frame: { read: readFrame, write: () => (player.playing ? null : frameText(player.frame)) },
  };
}
