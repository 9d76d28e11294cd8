// The bake that the page holds. motion_packer.h describes how its motion is packed.

const CHANNELS = 13;
const RECORD = CHANNELS + 1; // the flags come last
const [ASLEEP, ABSENT, UNCHANGED] = [1, 2, 4];
const CHUNKS_KEPT = 3;

function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

// Returns an array of records for each sample.
function unpackChunk(bytes, bodyCount, quanta) {
  let at = 0;
  const readVarint = () => {
    let value = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = bytes[at++];
      value += (byte & 127) * weight;
      if (byte < 128) return value % 2 ? -(value + 1) / 2 : value / 2;
    }
  };
  const values = new Float64Array(bodyCount * RECORD);
  const steps = new Float64Array(values.length);
  const samples = [];
  while (at < bytes.length) {
    const records = new Float64Array(values.length);
    for (let first = 0; first < values.length; first += RECORD) {
      const flags = bytes[at++];
      for (let channel = 0, i = first; channel < CHANNELS; ++channel, ++i) {
        steps[i] = flags & UNCHANGED ? 0 : steps[i] + readVarint();
        values[i] += steps[i];
        records[i] = values[i] * quanta[channel];
      }
      records[first + CHANNELS] = flags;
    }
    if (samples.length === 0) steps.fill(0);
    samples.push(records);
  }
  return samples;
}

const readFloats = (text) => new Float32Array(fromBase64(text).buffer);

function readShape(element) {
  const shape = JSON.parse(element.textContent);
  const positions = readFloats(shape.positions);
  const low = [Infinity, Infinity, Infinity];
  const high = scale(low, -1);
  positions.forEach((value, i) => {
    low[i % 3] = Math.min(low[i % 3], value);
    high[i % 3] = Math.max(high[i % 3], value);
  });
  const empty = positions.length === 0;
  return {
    ...shape,
    positions,
    normals: readFloats(shape.normals),
    keys: shape.keys.map((key) => ({ sample: key.sample, arrays: [key.positions, key.normals].map(readFloats) })),
    triangles: new Uint32Array(fromBase64(shape.triangles).buffer),
    middle: empty ? [0, 0, 0] : mix(low, high, 0.5),
    halfSize: empty ? [0, 0, 0] : scale(subtract(high, low), 0.5),
  };
}

const centreOf = (body, { position, rotation }) => add(position, rotate(rotation, body.centre));

class Shot {
  #chunks;
  #unpacked = new Map(); // by chunk, the least recently used first

  constructor(root = document) {
    this.#chunks = root.querySelectorAll("script.motion");
    Object.assign(this, JSON.parse(root.getElementById("shot").textContent));
    this.shapes = Array.from(root.querySelectorAll("script.shape"), readShape);
    this.lastSample = this.energy.length - 1;
    this.upward = this.up === "y" ? [0, 1, 0] : [0, 0, 1];
    this.tracks = (this.tracks ?? []).map(
      (track, i) => new Track(track, this.bodies.length + i, root.querySelectorAll(`script.track-${i}`), this),
    );
    this.objects = [...this.bodies, ...this.tracks]; // by the numbers that they are selected with
  }

  // What the page has left out to stay small, or "".
  get omissions() {
    const stride = this.tracks[0]?.stride > 1 ? [`deformables hold 1 sample in ${this.tracks[0].stride}`] : [];
    const thinned = this.tracks
      .filter((track) => track.least_share < 1)
      .map(({ name, form, least_share: share }) => {
        const points = form === "surface" ? "surface's vertices" : "particles";
        return `${name} shows as few as ${rounded(100 * share, 2)}% of its ${points}`;
      });
    return [...stride, ...thinned].join("; ");
  }

  frameOf(sample) {
    return this.first_frame + sample / this.samples_per_frame;
  }

  sampleOf(frame) {
    return clamp((frame - this.first_frame) * this.samples_per_frame, 0, this.lastSample);
  }

  // Every body's state. Between two samples, poses are interpolated about each body's centre.
  statesAt(sample) {
    const whole = Math.floor(sample);
    const states = this.#statesIn(whole);
    if (sample === whole) return states;
    this.#statesIn(whole + 1).forEach((next, id) => {
      const state = states[id];
      const body = this.bodies[id];
      const moved = mix(centreOf(body, state), centreOf(body, next), sample - whole);
      state.rotation = slerp(state.rotation, next.rotation, sample - whole);
      state.position = subtract(moved, rotate(state.rotation, body.centre));
    });
    return states;
  }

  #statesIn(sample) {
    if (this.bodies.length === 0) return [];
    const records = this.#chunk(Math.floor(sample / this.samples_per_chunk))[sample % this.samples_per_chunk];
    const vector = (at) => [records[at], records[at + 1], records[at + 2]];
    return this.bodies.map((_, id) => {
      const at = id * RECORD;
      return {
        position: vector(at),
        rotation: [records[at + 3], records[at + 4], records[at + 5], records[at + 6]],
        velocity: vector(at + 7),
        angularVelocity: vector(at + 10),
        asleep: (records[at + CHANNELS] & ASLEEP) !== 0,
        present: (records[at + CHANNELS] & ABSENT) === 0,
      };
    });
  }

  #chunk(index) {
    const samples =
      this.#unpacked.get(index) ??
      unpackChunk(fromBase64(this.#chunks[index].textContent), this.bodies.length, this.quanta);
    this.#unpacked.delete(index);
    this.#unpacked.set(index, samples);
    if (this.#unpacked.size > CHUNKS_KEPT) this.#unpacked.delete(this.#unpacked.keys().next().value);
    return samples;
  }
}
