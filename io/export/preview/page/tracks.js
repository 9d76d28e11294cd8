// A deformable, a set of particles or a liquid, through the shot. point_packer.h describes how it is packed.

const SAMPLES_KEPT = 3;

const unitQuaternion = (parts) => parts.map((part) => part / Math.hypot(...parts));

// Reads the samples of one chunk in order.
class PointUnpacker {
  #at = 0;
  #zeros = 0;
  #channels = []; // the values and the steps of the last sample, in quanta

  constructor(bytes, quanta) {
    Object.assign(this, { bytes, quanta });
  }

  next() {
    const [quantum, wholeCount, asleep, ...pinForce] = new Float64Array(
      this.bytes.slice(this.#at, (this.#at += 48)).buffer,
    );
    const [count, channelCount, triangleCount] = [this.#number(), this.#number(), this.#number()];
    const links = this.#links(count);
    this.#channels = Array.from({ length: channelCount }, (_, c) => this.#channel(links, this.#channels[c]));
    const quanta = [quantum, quantum, quantum, quantum, ...this.quanta];
    const [x, y, z, widths, temperatures, ages, shapes, ...turn] = this.#channels.map(({ values }, c) =>
      values.map((value) => value * quanta[c]),
    );
    const positions = new Float64Array(3 * count);
    for (let i = 0; i < count; ++i) {
      positions[3 * i] = x[i];
      positions[3 * i + 1] = y[i];
      positions[3 * i + 2] = z[i];
    }
    const triangles = new Uint32Array(3 * triangleCount);
    for (let i = 0, corner = 0; i < triangles.length; ++i) triangles[i] = corner += this.#number();
    const rotations = Array.from(shapes ?? [], (_, i) => unitQuaternion(turn.map((part) => part[i])));
    const particles = { widths, temperatures, ages, shapes, rotations };
    return { count, wholeCount, asleep: asleep > 0, pinForce, links, positions, triangles, ...particles };
  }

  #varint() {
    let value = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = this.bytes[this.#at++];
      value += (byte & 127) * weight;
      if (!(byte >= 128)) return value % 2 ? -(value + 1) / 2 : value / 2;
    }
  }

  #number() {
    if (this.#zeros > 0) {
      --this.#zeros;
      return 0;
    }
    const value = this.#varint();
    if (value === 0) this.#zeros = this.#varint();
    return value;
  }

  // Each point's place in the last sample, or -1.
  #links(count) {
    const links = new Int32Array(count);
    for (let i = 0, dropped = 0, old = -1; i < count; ++i) {
      dropped += this.#number();
      links[i] = dropped < 0 ? -1 : (old += dropped + 1);
    }
    return links;
  }

  #channel(links, last) {
    const [values, steps] = [new Float64Array(links.length), new Float64Array(links.length)];
    for (let i = 0, miss = 0; i < links.length; ++i) {
      if (last && links[i] >= 0) {
        miss += this.#number();
        steps[i] = last.steps[links[i]] + miss;
        values[i] = last.values[links[i]] + steps[i];
      } else {
        values[i] = (i > 0 ? values[i - 1] : 0) + this.#number();
      }
    }
    return { values, steps };
  }
}

class Track {
  #chunks;
  #unpacker = null;
  #nextKey = 0;
  #unpacked = new Map(); // by key: the samples that the page holds are numbered from 0
  #state = null;

  constructor(description, id, chunks, shot) {
    Object.assign(this, description, { id, shot, lastKey: Math.ceil(shot.lastSample / description.stride) });
    for (const name of ["triangles", "strand_starts", "splits"]) this[name] = readArray(Uint32Array, description[name]);
    this.isDeformable = "points" in description;
    this.#chunks = chunks;
  }

  // The points and their speeds. Between two samples they are those of the first, on their way to the second.
  stateAt(sample) {
    if (this.#state?.sample === sample) return this.#state;
    const key = sample === this.shot.lastSample ? this.lastKey : Math.floor(sample / this.stride);
    const first = Math.min(key, this.lastKey - 1);
    const moves = first >= 0 && this.form !== "surface";
    const early = moves && this.#key(first);
    const held = this.#key(key);
    const state = { ...held, sample, positions: held.positions.slice(), speeds: new Float32Array(held.count) };
    state.rotations = held.rotations.slice();
    if (moves) this.#follow(state, first, early, this.#key(first + 1));
    return (this.#state = state);
  }

  #follow(state, first, early, late) {
    const { fps, samples_per_frame: perFrame, time_scale: timeScale, lastSample } = this.shot;
    const span = Math.min(this.stride, lastSample - first * this.stride);
    const share = (state.sample - first * this.stride) / span;
    const rate = (fps * perFrame) / (timeScale * span);
    late.links.forEach((old, i) => {
      if (old < 0) return;
      let squared = 0;
      for (let axis = 0; axis < 3; ++axis) {
        const step = late.positions[3 * i + axis] - early.positions[3 * old + axis];
        if (share < 1) state.positions[3 * old + axis] += share * step;
        squared += step * step;
      }
      if (share < 1 && late.shapes) state.rotations[old] = slerp(early.rotations[old], late.rotations[i], share);
      state.speeds[share < 1 ? old : i] = Math.sqrt(squared) * rate;
    });
  }

  #key(key) {
    if (this.#unpacked.has(key)) return this.#unpacked.get(key);
    const start = key - (key % this.samples_per_chunk);
    if (this.#nextKey <= start || this.#nextKey > key) {
      const text = this.#chunks[start / this.samples_per_chunk].textContent;
      this.#unpacker = new PointUnpacker(fromBase64(text), this.quanta ?? []);
      this.#nextKey = start;
    }
    while (this.#nextKey <= key) {
      this.#unpacked.delete(this.#nextKey);
      this.#unpacked.set(this.#nextKey++, this.#unpacker.next());
      if (this.#unpacked.size > SAMPLES_KEPT) this.#unpacked.delete(this.#unpacked.keys().next().value);
    }
    return this.#unpacked.get(key);
  }

  // A deformable's triangles once it has torn into `count` points.
  trianglesWith(count) {
    const { splits } = this;
    const triangles = this.triangles.slice();
    for (let point = this.points, at = 0; point < count && at < splits.length; ++point, at += 2 + splits[at + 1]) {
      for (const triangle of splits.subarray(at + 2, at + 2 + splits[at + 1])) {
        for (let c = 3 * triangle; c < 3 * triangle + 3; ++c) if (triangles[c] === splits[at]) triangles[c] = point;
      }
    }
    return triangles;
  }

  // For each point that it ever has, the one that stands for it while it has only `count`.
  pointsWith(count) {
    const points = Array.from({ length: this.points }, (_, point) => point);
    for (let at = 0; at < this.splits.length; at += 2 + this.splits[at + 1]) {
      points.push(points.length < count ? points.length : points[this.splits[at]]);
    }
    return points;
  }

  boundsAt(sample) {
    const { positions, count, widths } = this.stateAt(sample);
    if (count === 0) return null;
    const margin = (this.width ?? widths?.[0] ?? 0) / 2;
    const [low, high] = [Infinity, -Infinity].map((value) => [value, value, value]);
    positions.forEach((value, i) => {
      low[i % 3] = Math.min(low[i % 3], value - margin);
      high[i % 3] = Math.max(high[i % 3], value + margin);
    });
    return norm(subtract(high, low)) > 0 ? { low, high } : null;
  }
}
