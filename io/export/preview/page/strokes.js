// Lines and dots that keep their width on the screen, and the trails that are made of them.

const MOST_TRAILS = 4; // among more bodies, paths would only be clutter

// A subclass has `trace(view)`, which calls `line` and `dot`.
class Strokes {
  #arrays;
  #camera;

  constructor(stage, depthTest) {
    Object.assign(this, { stage, geometry: squareGeometry() });
    const settings = { transparent: true, depthWrite: false, depthTest };
    const material = stage.materials.shader(STROKE_VERTEX, STROKE_FRAGMENT, settings);
    const ownPass = depthTest ? "picture" : "overlay";
    stage.add(this, new THREE.Mesh(this.geometry), (pass) => (pass === ownPass ? material : null)).renderOrder = 4;
  }

  // Radii are in pixels.
  line(from, to, colour, opacity, radius, endRadius = radius) {
    this.#arrays.from.push(...this.#camera.near(from), radius);
    this.#arrays.to.push(...this.#camera.near(to), endRadius);
    this.#arrays.colour.push(...colour, opacity);
  }

  dot(point, colour, opacity, radius) {
    this.line(point, point, colour, opacity, radius);
  }

  update(view) {
    this.#arrays = { from: [], to: [], colour: [] };
    this.#camera = view.camera;
    this.trace(view);
    for (const [name, numbers] of Object.entries(this.#arrays)) {
      fillInstances(this.geometry, name, Float32Array.from(numbers), 4);
    }
  }
}

// The paths that the bodies have taken so far.
class Trails extends Strokes {
  constructor(stage) {
    super(stage, true);
    const { shot } = stage;
    const dynamic = shot.bodies.flatMap(({ mass }, id) => (mass > 0 ? [id] : []));
    const isQuick = shot.bodies.length * shot.lastSample < 200000; // a trail needs the whole shot unpacked
    this.paths = (dynamic.length <= MOST_TRAILS && isQuick ? dynamic : []).map((id) => {
      const states = Array.from({ length: shot.lastSample + 1 }, (_, sample) => shot.statesAt(sample)[id]);
      return { id, centres: states.map((state) => state.present && centreOf(shot.bodies[id], state)) };
    });
  }

  trace(view) {
    for (const { id, centres } of this.paths.filter(({ id }) => view.states[id].present)) {
      const colour = mix(bodyColour(view, id), [1, 1, 1], 0.35);
      for (let i = 1; i <= view.sample; ++i)
        if (centres[i - 1]) this.line(centres[i - 1], centres[i], colour, 0.6, 0.5);
    }
  }
}
