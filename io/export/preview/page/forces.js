// The contacts, joints and glue of a bake that recorded them. force_packer.h describes how they are packed.

const MARK_KINDS = ["contacts", "impacts", "joints", "bonds", "breaks"];
const MARK_FLOATS = 10;
const FORCE_SAMPLES_KEPT = 12;

class Forces {
  #scripts;
  #unpacked = new Map(); // by sample
  #greatest = null;

  constructor(scripts) {
    this.#scripts = scripts;
    this.areRecorded = scripts.length > 0;
  }

  // A list for each kind.
  at(sample) {
    while (this.#scripts[sample]?.textContent.length === 4) --sample; // it is as the one before
    if (this.#unpacked.has(sample)) return this.#unpacked.get(sample);
    const numbers = readArray(Float32Array, this.#scripts[sample]?.textContent);
    const marks = Object.fromEntries(MARK_KINDS.map((kind) => [kind, []]));
    for (let at = 0; at < numbers.length; at += MARK_FLOATS) {
      const [kind, a, b, x, y, z, u, v, w, amount] = numbers.subarray(at, at + MARK_FLOATS);
      marks[MARK_KINDS[kind]].push({ a, b, arm: [x, y, z], vector: [u, v, w], amount });
    }
    this.#unpacked.set(sample, marks);
    if (this.#unpacked.size > FORCE_SAMPLES_KEPT) this.#unpacked.delete(this.#unpacked.keys().next().value);
    return marks;
  }

  // By kind: an amount that few marks in the shot exceed, so that one scale serves all its frames.
  get greatest() {
    if (this.#greatest) return this.#greatest;
    const count = this.#scripts.length;
    const looks = Math.min(count, 24);
    const samples = Array.from({ length: looks }, (_, look) => this.at(Math.floor((look * count) / looks)));
    const top = (kind) =>
      quantile(
        samples.flatMap((marks) => marks[kind].map(({ amount }) => amount)),
        0.98,
      ) || 1;
    return (this.#greatest = Object.fromEntries(MARK_KINDS.map((kind) => [kind, Number(top(kind).toPrecision(2))])));
  }
}
