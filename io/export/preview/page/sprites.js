// Particles: beads, which are solid spheres, and puffs of dust, flame and smoke, which are seen through.

const SPRITE_ATTRIBUTES = ["place", "colour", "heat", "label"];
const GLOW_RANGE = [550, 1000]; // K: from the first dull red to where no smoke shows
const GLOW_STEP = 250; // K between the colours, from the start of that range
const GLOW_COLOURS = [
  [0.4, 0.03, 0.01],
  [0.8, 0.15, 0.02],
  [1, 0.33, 0.04],
  [1, 0.5, 0.08],
  [1, 0.66, 0.18],
  [1, 0.8, 0.38],
  [1, 0.9, 0.62],
  [1, 0.97, 0.88],
];

function smoothstep(low, high, value) {
  const share = clamp((value - low) / (high - low), 0, 1);
  return share * share * (3 - 2 * share);
}

const glowColour = (kelvin) =>
  rampColour(GLOW_COLOURS, (kelvin - GLOW_RANGE[0]) / (GLOW_STEP * (GLOW_COLOURS.length - 1)));

const GLOW_SCALE = {
  name: `glowing, ${GLOW_RANGE[0]} to ${rounded(GLOW_RANGE[0] + GLOW_STEP * (GLOW_COLOURS.length - 1))} K`,
  ramp: GLOW_COLOURS,
};

// Any number of tracks of one form, "beads" or "puffs", drawn in one call.
class Sprites {
  constructor(stage, form) {
    const tracks = stage.shot.tracks.filter((track) => track.form === form);
    Object.assign(this, { stage, tracks, arePuffs: form === "puffs", geometry: squareGeometry() });
    const shader = (name, settings) => stage.materials.shader(SPRITE_VERTEX, SPRITE_FRAGMENTS[name], settings);
    const seenThrough = { transparent: true, depthWrite: false };
    const materials = {
      picture: shader(
        form,
        this.arePuffs ? { ...seenThrough, premultipliedAlpha: true } : { shadowSide: THREE.DoubleSide },
      ),
      identity: shader("identity"),
      silhouette: shader("silhouette", seenThrough),
    };
    const mesh = stage.add(this, new THREE.Mesh(this.geometry), (pass) => materials[pass]);
    Object.assign(
      mesh,
      this.arePuffs ? { renderOrder: 3 } : { castShadow: true, customDepthMaterial: shader("shadow") },
    );
  }

  update(view) {
    const states = this.tracks.map((track) => track.stateAt(view.sample));
    const count = states.reduce((sum, state) => sum + state.count, 0);
    const arrays = Object.fromEntries(SPRITE_ATTRIBUTES.map((name) => [name, new Float32Array(4 * count)]));
    states.reduce((first, state, i) => first + this.#add(arrays, first, view, this.tracks[i], state), 0);
    const order = this.arePuffs && farFirst(arrays.place, view.camera);
    for (const [name, numbers] of Object.entries(arrays)) {
      fillInstances(this.geometry, name, order ? gathered(numbers, order, 4) : numbers, 4);
    }
  }

  // Returns how many it added.
  #add({ place, colour, heat, label }, first, view, track, state) {
    const { legend, flame } = this.stage;
    const { target, distance } = view.camera;
    const paint = trackPaint(view, track, state);
    const tag = [view.markOf(track.id), 0, track.id + 1];
    // The deeper a cloud is, the fainter each puff, so that it shows its form at any number of particles.
    const opacity = this.arePuffs ? clamp(9 / track.layers, 0.02, 0.85) : 1;
    let [leastGlow, mostGlow] = [1, 0];
    for (let i = 0, at = 4 * first; i < state.count; ++i, at += 4) {
      for (let axis = 0; axis < 3; ++axis) place[at + axis] = (state.positions[3 * i + axis] - target[axis]) / distance;
      const radius = (place[at + 3] = state.widths[i] / (2 * distance));
      const left = this.arePuffs ? 1 - smoothstep(0.25, 1, state.ages[i]) : 1;
      const glow = view.colour === "material" ? smoothstep(...GLOW_RANGE, state.temperatures[i]) : 0;
      colour.set(paint?.colour ?? speedColour(view, state.speeds[i]), at);
      colour[at + 3] = left * (opacity + glow * (Math.sqrt(opacity) - opacity));
      label.set(tag, at);
      label[at + 3] = left;
      leastGlow = Math.min(leastGlow, glow);
      mostGlow = Math.max(mostGlow, glow);
      if (glow === 0) continue;
      heat.set(glowColour(state.temperatures[i]), at);
      heat[at + 3] = glow;
      const area = glow * colour[at + 3] * radius * radius;
      for (let axis = 0; axis < 3; ++axis) flame.centre[axis] += area * place[at + axis];
      flame.area += area;
    }
    if (mostGlow > 0) legend.add(GLOW_SCALE);
    if (leastGlow < 1) legend.add(paint ?? speedScale(view));
    return state.count;
  }
}

function farFirst(places, camera) {
  const [x, y, z] = camera.axes[2];
  const nearness = new Float32Array(places.length / 4).map(
    (_, i) => places[4 * i] * x + places[4 * i + 1] * y + places[4 * i + 2] * z,
  );
  return new Uint32Array(nearness.length).map((_, i) => i).sort((a, b) => nearness[a] - nearness[b]);
}
