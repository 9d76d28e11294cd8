// Plays an observer's view. The eye stays at the origin, and can only turn and zoom.

const FIELD_RANGE = [5, 150]; // degrees across
const FIRST_LOOK = { yaw: 0, pitch: 0, field: 90 }; // from the observer's heading: to the right, and upwards

class Lookout {
  sample = 0;
  playing = false;
  rate = 1;
  look = { ...FIRST_LOOK };
  #scene = new THREE.Scene();
  #eye = new THREE.PerspectiveCamera(1, 1, 1e-3, 1e7);
  #lastTick = null;
  #drawPending = false;

  constructor(shot, images) {
    const canvas = byId("view");
    const context = canvas.getContext("webgl2", { alpha: false });
    if (!context) throw new Error("this browser gives no WebGL 2. Turn on graphics acceleration, or try another.");
    const three = new THREE.WebGLRenderer({ canvas, context, logarithmicDepthBuffer: true });
    Object.assign(three, { gammaOutput: true, gammaFactor: 2.2, toneMapping: THREE.NoToneMapping });
    three.setClearColor(new THREE.Color(...BACKDROP_COLOUR));
    const upward = shot.up === "y" ? [0, 1, 0] : [0, 0, 1];
    Object.assign(this, { shot, three, upward, scenery: new Scenery(shot, images), last: shot.betas.length - 1 });
    const sky = new THREE.HemisphereLight(new THREE.Color(0.6, 0.6, 0.6), new THREE.Color(0.3, 0.3, 0.3), 1);
    const sun = new THREE.DirectionalLight(0xffffff, 0.5);
    const [right, , back] = axesAbout(scale(shot.heading, -1), upward);
    sky.position.fromArray(upward);
    sun.position.fromArray(add(add(scale(right, 0.5), back), upward));
    this.#scene.add(this.scenery.group, sky, sun);
  }

  get frame() {
    return this.shot.first_frame + this.sample / this.shot.samples_per_frame;
  }

  seek(sample) {
    Object.assign(this, { playing: false, sample: clamp(Math.round(sample), 0, this.last) });
    this.redraw();
  }

  togglePlay() {
    if (this.playing) return this.seek(this.sample);
    this.playing = this.last > 0;
    this.#lastTick = null;
    this.redraw();
  }

  turn(yaw, pitch, zoom = 1) {
    const { look } = this;
    look.yaw += yaw;
    look.pitch = clamp(look.pitch + pitch, -89, 89);
    look.field = clamp(look.field / zoom, ...FIELD_RANGE);
    this.redraw();
  }

  // The address has `frame=N&look=YAW,PITCH,FIELD`.
  readAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    const numbers = (key) => given.get(key)?.split(",").map(Number) ?? [];
    if (![...numbers("frame"), ...numbers("look")].every(Number.isFinite))
      return showNote("The address should end as in #frame=12&look=0,0,90.");
    const [frame = this.shot.first_frame] = numbers("frame");
    const [yaw = 0, pitch = 0, field = FIRST_LOOK.field] = numbers("look");
    this.look = { yaw, pitch, field };
    this.turn(0, 0);
    this.seek((frame - this.shot.first_frame) * this.shot.samples_per_frame);
  }

  writeAddress() {
    const look = Object.values(this.look).map((angle) => Number(angle.toFixed(1)));
    if (!this.playing) history.replaceState(null, "", `#frame=${frameText(this.frame)}&look=${look.join()}`);
  }

  #aim(aspect) {
    const { yaw, pitch, field } = this.look;
    const axes = axesAbout(scale(this.shot.heading, -1), this.upward).map((axis) => new THREE.Vector3(...axis));
    this.#eye.setRotationFromMatrix(new THREE.Matrix4().makeBasis(...axes));
    this.#eye.rotateY(-radians(yaw)).rotateX(radians(pitch));
    const fov = 2 * THREE.Math.radToDeg(Math.atan(Math.tan(radians(field / 2)) / aspect));
    Object.assign(this.#eye, { aspect, fov });
    this.#eye.updateProjectionMatrix();
  }

  paint() {
    const { shot, three, scenery, sample, frame } = this;
    const canvas = three.domElement;
    const ratio = Math.min(devicePixelRatio, 2);
    const sides = [canvas.clientWidth, canvas.clientHeight];
    const [width, height] = sides.map((side) => Math.max(1, Math.round(side * ratio)));
    if (canvas.width !== width || canvas.height !== height) three.setSize(width, height, false);
    this.#aim(width / height);
    scenery.pixels.value = (height / 2) * shot.metres_per_unit;
    scenery.show(sample);
    three.render(this.#scene, this.#eye);
    const [below, above] = [Math.floor(sample), Math.ceil(sample)];
    const now = (values) => values[below] + (values[above] - values[below]) * (sample - below);
    byId("own-time").textContent = timeText(shot, frame);
    byId("world-time").textContent = `${now(shot.world_times).toFixed(2)} s`;
    byId("speed").textContent = `${now(shot.betas).toFixed(3)} c`;
    byId("scrubber").value = sample;
    showTransport(this.playing ? Math.floor(frame) : frame, timeText(shot, frame), this.playing);
  }

  redraw() {
    if (this.#drawPending) return;
    this.#drawPending = true;
    requestAnimationFrame((now) => {
      if (this.playing) {
        const seconds = (this.rate * (now - (this.#lastTick ?? now))) / 1000;
        const samples = seconds * this.shot.fps * this.shot.samples_per_frame;
        this.sample = this.sample === this.last ? 0 : Math.min(this.last, this.sample + samples);
        this.#lastTick = now;
      }
      this.#drawPending = false;
      showingFailure(() => this.paint());
      if (this.playing) this.redraw();
    });
  }
}

function bindLookout(lookout) {
  const canvas = byId("view");
  const step = (samples) => () => lookout.seek(lookout.sample + samples);
  const buttons = { play: () => lookout.togglePlay(), rewind: step(-Infinity), back: step(-1), forward: step(1) };
  for (const [id, action] of Object.entries(buttons)) on(byId(id), "click", action);
  const turn = (...by) => () => lookout.turn(...by);
  const keys = {
    ...{ " ": buttons.play, home: buttons.rewind, end: step(Infinity), arrowleft: step(-1), arrowright: step(1) },
    ...{ a: turn(-7.5, 0), d: turn(7.5, 0), w: turn(0, 7.5), s: turn(0, -7.5) },
    ...{ "+": turn(0, 0, 1.25), "=": turn(0, 0, 1.25), "-": turn(0, 0, 0.8) },
  };
  on(window, "keydown", (event) => {
    const action = keys[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || needsKey(event.target, event.key)) return;
    event.preventDefault();
    action();
  });
  bindFocus();
  on(byId("rate"), "change", (event) => (lookout.rate = Number(event.target.value)));
  on(byId("scrubber"), "input", (event) => lookout.seek(Number(event.target.value)));
  on(byId("note"), "click", () => showNote());
  on(canvas, "pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
  on(canvas, "pointermove", ({ pointerId, movementX, movementY }) => {
    const degrees = lookout.look.field / canvas.clientWidth;
    if (canvas.hasPointerCapture(pointerId)) lookout.turn(-movementX * degrees, movementY * degrees);
  });
  on(canvas, "wheel", (event) => {
    event.preventDefault();
    lookout.turn(0, 0, Math.exp(-event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.0015 : 0.05)));
  });
  on(canvas, "webglcontextlost", () => showFailure("the graphics card was reset. Load the page again."));
  for (const type of ["click", "keyup"]) on(window, type, () => lookout.writeAddress());
  on(window, "hashchange", () => lookout.readAddress());
  new ResizeObserver(() => showingFailure(() => lookout.paint())).observe(canvas);
}

function startLookout(shot, images) {
  const lookout = (window.kiln = new Lookout(shot, images)); // for the console, and for tests
  const [kept, all] = [shot.kept.length, shot.betas.length];
  const held = kept < all ? `; the page holds ${kept} of ${all} samples` : "";
  byId("summary").textContent = `seen from ${shot.observer}, with light at ${shot.light_speed} ${shot.units}/s${held}`;
  byId("scrubber").max = lookout.last;
  lookout.readAddress();
  bindLookout(lookout);
  byId("status").hidden = true;
}

// The textures are ready once the page has loaded.
const images = Array.from(document.querySelectorAll("script.image"), readImage);
on(window, "load", () => showingFailure(() => startLookout(readJson(document, "shot"), images)));
