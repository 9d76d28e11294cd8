// The bake that the page holds. motion_packer.h describes how its motion is packed.

const CHANNELS = 13;
const RECORD = CHANNELS + 1; // the flags come last
const [ASLEEP, ABSENT, UNCHANGED] = [1, 2, 4];
const CHUNKS_KEPT = 3;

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

const centreOf = (body, { position, rotation }) => add(position, rotate(rotation, body.centre));

class Shot {
  #chunks;
  #unpacked = new Map(); // by chunk, the least recently used first
  #last = null; // the states that were last asked for

  constructor(root = document) {
    this.#chunks = root.querySelectorAll("script.motion");
    Object.assign(this, readJson(root, "shot"));
    this.meshes = Array.from(root.querySelectorAll("script.mesh"), readMesh);
    this.images = Array.from(root.querySelectorAll("script.image"), readImage);
    this.forces = new Forces(root.querySelectorAll("script.forces"));
    this.lastSample = this.energy.length - 1;
    this.upward = this.up === "y" ? [0, 1, 0] : [0, 0, 1];
    this.tracks = this.tracks.map((track, i) => {
      const chunks = root.querySelectorAll(`script.track-${i}`);
      return new Track({ ...track, ...this.track_meshes[i] }, this.bodies.length + i, chunks, this);
    });
    this.objects = [...this.bodies, ...this.tracks]; // by the numbers that they are selected with
    this.ids = new Map(this.objects.map(({ name }, id) => [name, id]));
  }

  // Of all that a warning is about, which its words may add to.
  namesIn({ body, other, object, message }) {
    const quoted = Array.from(message.matchAll(/(joint )?"([^"]*)"/g), ([, isJoint, name]) => (isJoint ? null : name));
    const track = this.tracks.find(({ name }) => name === object);
    const names = [track?.name, this.bodies[body]?.name, this.bodies[other]?.name, ...quoted];
    return [...new Set(names)].filter((name) => this.ids.has(name));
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
    const forces =
      this.fewest_forces > 0 ? [`overlays show as few as the ${rounded(this.fewest_forces)} greatest`] : [];
    return [...stride, ...thinned, ...forces].join("; ");
  }

  frameOf(sample) {
    return this.first_frame + sample / this.samples_per_frame;
  }

  sampleOf(frame) {
    const sample = clamp((frame - this.first_frame) * this.samples_per_frame, 0, this.lastSample);
    const nearest = Math.round(sample);
    return Math.abs(sample - nearest) < 1e-3 * this.samples_per_frame ? nearest : sample; // frames are written rounded
  }

  // Every body's state. Between two samples, poses are interpolated about each body's centre.
  statesAt(sample) {
    if (this.#last?.sample !== sample) this.#last = { sample, states: this.#interpolated(sample) };
    return this.#last.states;
  }

  #interpolated(sample) {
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
