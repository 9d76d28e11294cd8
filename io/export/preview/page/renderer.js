// Draws views of any number of shots with three.js, and tells what is at a place in one.

const SHADOW_SIZE = 2048;
const SHADOW_REACH = 0.8; // around the target, in camera distances, as are the depths
const DEPTH_RANGE = [0.02, 200];
const SUN = { yaw: -38, pitch: 47 };

class Renderer {
  #stages = new Map(); // by shot
  #scene = new THREE.Scene();
  #eye = new THREE.PerspectiveCamera(1, 1, ...DEPTH_RANGE);
  #sun = new THREE.DirectionalLight(new THREE.Color(1, 0.93, 0.82), 1.05);
  #sky = new THREE.HemisphereLight(new THREE.Color(0.44, 0.49, 0.6), new THREE.Color(0.22, 0.2, 0.2), 1);
  #fire = new THREE.PointLight(new THREE.Color(1, 0.37, 0.08), 0, 1, 2);
  #pixel = new THREE.WebGLRenderTarget(1, 1);
  #uniforms = Object.fromEntries(
    ["upward", "sun", "shadowTexel", "leastRadius", "nudge", "viewSize", "pixelRatio", "skipped"].map((name) => [
      name,
      {},
    ]),
  );

  constructor(canvas, shadowSize = SHADOW_SIZE) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl) throw new Error("this browser gives no WebGL 2. Turn on graphics acceleration, or try another browser.");
    Object.assign(this, { gl, canvas, three: new THREE.WebGLRenderer({ canvas, context: gl }) });
    Object.assign(this.three, {
      autoClear: false,
      gammaOutput: true,
      gammaFactor: 2.2,
      toneMapping: THREE.NoToneMapping,
    });
    Object.assign(this.three.shadowMap, { enabled: true, autoUpdate: false });
    const { shadow } = Object.assign(this.#sun, { castShadow: true });
    const [left, right] = [-SHADOW_REACH, SHADOW_REACH];
    Object.assign(shadow.camera, { left, right, bottom: left, top: right, near: -9, far: 11 });
    shadow.mapSize.set(shadowSize, shadowSize);
    this.#uniforms.shadowTexel.value = (2 * SHADOW_REACH) / shadowSize;
    this.#scene.add(this.#sun, this.#sky, this.#fire);
  }

  // In the page's pixels, each of which has `pixelRatio` of the picture's along its side.
  resize(width, height, pixelRatio = Math.min(devicePixelRatio, 2)) {
    const size = [width, height].map((side) => Math.max(1, Math.round(side * pixelRatio)));
    if (this.canvas.width !== size[0] || this.canvas.height !== size[1]) this.three.setSize(...size, false);
    this.#uniforms.viewSize.value = size;
    this.#uniforms.pixelRatio.value = pixelRatio;
  }

  // Draws a view, with another as a ghost in it if one is given. Returns the paints that it used.
  draw(view, ghost = null) {
    const stage = this.#prepare(view);
    const { centre, area } = stage.flame;
    this.#fire.position.fromArray(scale(centre, 1 / (area || 1)));
    Object.assign(this.#fire, { intensity: area > 0 ? 1.2 : 0, distance: Math.min(4 * Math.sqrt(area), 1) + 1e-6 });
    this.#clear(BACKDROP_COLOUR);
    this.three.shadowMap.needsUpdate = true;
    this.#render(stage, "picture", view);
    const paints = new Set(stage.legend);
    if (ghost) {
      // It is pushed back a little, so that it is hidden wherever the two agree.
      const behind = { depthTest: true, polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 4 };
      this.#render(this.#prepare({ ...ghost, markOf: () => GHOST }), "silhouette", ghost, behind);
      paints.add(MARK_PAINTS[GHOST]);
    }
    if (view.marks.size > 0) this.#render(stage, "silhouette", view, { depthTest: false, polygonOffset: false });
    for (const mark of view.marks.values()) paints.add(MARK_PAINTS[mark]);
    if (view.overlays.size > 0) this.#render(stage, "overlay", view);
    return paints;
  }

  // The object at a place, given in shares of the canvas from its top left, or -1. The object `skipped` is not there.
  objectAt(view, across, down, skipped = -1) {
    const { three, canvas } = this;
    const stage = this.#prepare(view);
    const pixel = new Uint8Array(4);
    this.#uniforms.skipped.value = skipped + 1;
    this.#eye.setViewOffset(canvas.width, canvas.height, across * canvas.width - 0.5, down * canvas.height - 0.5, 1, 1);
    three.setRenderTarget(this.#pixel);
    this.#clear([0, 0, 0], 0);
    this.#render(stage, "identity", view);
    three.readRenderTargetPixels(this.#pixel, 0, 0, 1, 1, pixel);
    three.setRenderTarget(null);
    this.#eye.clearViewOffset();
    return new DataView(pixel.buffer).getUint32(0, true) - 1;
  }

  #clear(colour, opacity = 1) {
    this.three.setClearColor(new THREE.Color(...colour), opacity);
    this.three.state.buffers.depth.setMask(true);
    this.three.clear();
  }

  // Aims the camera and the lights, and returns the view's stage, brought up to date.
  #prepare(view) {
    const { camera, shot } = view;
    const { width, height } = this.canvas;
    const slope = slopeFor(width / height);
    const sun = camera.direction(SUN.yaw, SUN.pitch);
    Object.assign(this.#eye, { fov: 2 * THREE.Math.radToDeg(Math.atan(slope)), aspect: width / height });
    this.#eye.updateProjectionMatrix();
    this.#eye.position.fromArray(camera.axes[2]);
    for (const { up } of [this.#eye, this.#sun.shadow.camera]) up.fromArray(camera.upward);
    this.#eye.lookAt(0, 0, 0);
    this.#sun.position.fromArray(sun);
    this.#sky.position.fromArray(camera.upward);
    const values = {
      upward: camera.upward,
      sun,
      leastRadius: (1.7 * slope) / height,
      nudge: (3 * DEPTH_RANGE[0]) / height,
    };
    for (const [name, value] of Object.entries(values)) this.#uniforms[name].value = value;

    if (!this.#stages.has(shot)) this.#stages.set(shot, new Stage(shot, this.#uniforms));
    const stage = this.#stages.get(shot);
    // The height of one of the page's pixels at the target, in the scene's unit.
    stage.update({ ...view, pixelSize: (2 * slope * camera.distance * this.#uniforms.pixelRatio.value) / height });
    return stage;
  }

  #render(stage, pass, view, settings) {
    stage.dress(pass, view, settings);
    this.#scene.add(stage.group);
    this.three.render(this.#scene, this.#eye);
    this.#scene.remove(stage.group);
  }
}
