// Particles: beads, which are solid spheres, and puffs of dust, flame and smoke, which are seen through.

const SPRITE_FLOATS = 12; // the attributes of SPRITE_VERTEX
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

// Any number of tracks of one form, drawn in one call.
class Sprites {
  count = 0;

  constructor(gl, tracks) {
    Object.assign(this, { gl, tracks, vertexArray: gl.createVertexArray() });
    gl.bindVertexArray(this.vertexArray);
    this.buffer = makeBuffer(gl, gl.ARRAY_BUFFER, 0);
    for (let i = 0; i < 3; ++i) {
      gl.enableVertexAttribArray(i);
      gl.vertexAttribPointer(i, 4, gl.FLOAT, false, 4 * SPRITE_FLOATS, 16 * i);
      gl.vertexAttribDivisor(i, 1);
    }
  }

  update(view) {
    const { gl } = this;
    const states = this.tracks.map((track) => track.stateAt(view.sample));
    const sprites = new Float32Array(SPRITE_FLOATS * states.reduce((sum, { count }) => sum + count, 0));
    this.count = 0;
    this.flame = { centre: [0, 0, 0], area: 0 }; // the sums, over what glows, of its place times its area and of that
    this.tracks.forEach((track, i) => this.#add(sprites, view, track, states[i]));
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    const isSeenThrough = this.tracks[0]?.form === "puffs";
    gl.bufferData(gl.ARRAY_BUFFER, isSeenThrough ? farFirst(sprites, view) : sprites, gl.DYNAMIC_DRAW);
  }

  #add(sprites, view, track, state) {
    const { target, distance } = view.camera;
    const plain = trackColour(view, track, state);
    // The deeper a cloud is, the fainter each puff, so that it shows its form at any number of particles.
    const opacity = clamp(9 / track.layers, 0.02, 0.85);
    for (let i = 0; i < state.count; ++i) {
      const at = SPRITE_FLOATS * this.count++;
      for (let axis = 0; axis < 3; ++axis) {
        sprites[at + axis] = (state.positions[3 * i + axis] - target[axis]) / distance;
      }
      const radius = (sprites[at + 3] = state.widths[i] / (2 * distance));
      sprites.set(view.colour === "speed" ? speedColour(state.speeds[i] / view.action.topSpeed) : plain, at + 4);
      const left = 1 - smoothstep(0.25, 1, state.ages[i]);
      const glow = view.colour === "material" ? smoothstep(...GLOW_RANGE, state.temperatures[i]) : 0;
      const cover = left * (opacity + glow * (Math.sqrt(opacity) - opacity));
      sprites[at + 7] = track.form === "puffs" ? cover : track.id + 1;
      if (glow === 0) continue;
      sprites.set(glowColour(state.temperatures[i]), at + 8);
      sprites[at + 11] = glow;
      const area = glow * cover * radius * radius;
      for (let axis = 0; axis < 3; ++axis) this.flame.centre[axis] += area * sprites[at + axis];
      this.flame.area += area;
    }
  }

  draw(program, uniforms, [spriteRight, spriteTop, spriteBack]) {
    const { gl } = this;
    if (this.count === 0) return;
    program().use({ ...uniforms, spriteRight, spriteTop, spriteBack });
    gl.disable(gl.CULL_FACE);
    gl.bindVertexArray(this.vertexArray);
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, this.count);
  }
}

function farFirst(sprites, { camera }) {
  const [x, y, z] = camera.axes[2];
  const nearness = new Float32Array(sprites.length / SPRITE_FLOATS).map((_, i) => {
    const at = SPRITE_FLOATS * i;
    return sprites[at] * x + sprites[at + 1] * y + sprites[at + 2] * z;
  });
  const order = new Uint32Array(nearness.length).map((_, i) => i).sort((a, b) => nearness[a] - nearness[b]);
  return sprites.map((_, i) => sprites[SPRITE_FLOATS * order[(i / SPRITE_FLOATS) | 0] + (i % SPRITE_FLOATS)]);
}

// All that is drawn of a shot's tracks.
class PointStage {
  constructor(gl, { tracks }) {
    const withForm = (...forms) => tracks.filter(({ form }) => forms.includes(form));
    this.skins = withForm("skin", "strands").map((track) => new Skin(gl, track));
    this.liquids = withForm("surface").map((track) => new Skin(gl, track));
    this.beads = new Sprites(gl, withForm("beads"));
    this.puffs = new Sprites(gl, withForm("puffs"));
  }

  update(view) {
    for (const part of [...this.skins, ...this.liquids, this.beads, this.puffs]) part.update(view);
  }

  // The middle of the flames, and the area that they glow with.
  get firelight() {
    const { centre, area } = this.puffs.flame;
    return area > 0 ? [...scale(centre, 1 / area), area] : [0, 0, 0, 0];
  }
}
