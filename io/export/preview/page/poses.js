// A texture with a row for each body, and for each other thing that is drawn: where it is, and how it is painted. So
// one call can draw the instances of a shape, or thousands of shapes that all differ.

const ROW_FLOATS = 4 * ROW_CELLS;
const UNTURNED = [0, 0, 0, 1];

class Poses {
  uniform = { value: null };
  #numbers = new Float32Array(0);
  #count = 0;

  // The first `fixed` rows belong to the shot's bodies, and the rest are given out anew for each picture.
  begin(fixed) {
    this.#count = 0;
    this.take(fixed);
  }

  // Returns the first of `count` more rows.
  take(count) {
    const first = this.#count;
    this.#count += count;
    if (this.#count * ROW_FLOATS < this.#numbers.length) return first;
    const lines = Math.ceil((1.25 * this.#count + 1) / ROWS_IN_A_LINE);
    const numbers = new Float32Array(lines * ROWS_IN_A_LINE * ROW_FLOATS);
    numbers.set(this.#numbers);
    this.#numbers = numbers;
    this.uniform.value?.dispose();
    const width = ROWS_IN_A_LINE * ROW_CELLS;
    this.uniform.value = new THREE.DataTexture(numbers, width, lines, THREE.RGBAFormat, THREE.FloatType);
    return first;
  }

  // A size of 0 hides it.
  place(row, camera, position, size = 1, rotation = UNTURNED) {
    const at = row * ROW_FLOATS;
    this.#numbers.set(camera.near(position), at);
    this.#numbers[at + 3] = size / camera.distance;
    this.#numbers.set(rotation, at + 4);
  }

  // `id` is of the object that a click on it selects. A round `mesh` is quartered.
  paint(row, view, id, colour, edgeOpacity = 0, mesh = null) {
    const at = row * ROW_FLOATS;
    this.#numbers.set(toLinear(colour), at + 8);
    this.#numbers.set([view.markOf(id), edgeOpacity, id + 1, 1], at + 12);
    this.#numbers.set(mesh?.round ? [...mesh.middle, 0.2] : [0, 0, 0, 0], at + 16);
  }

  finish() {
    this.uniform.value.needsUpdate = true;
  }
}

// Sets an attribute. One whose length changes needs new buffers.
function fill(geometry, name, numbers, size, Attribute = THREE.BufferAttribute) {
  const old = name === "index" ? geometry.index : geometry.attributes[name];
  if (old?.array.length === numbers.length && old.array.constructor === numbers.constructor) {
    Object.assign(old, { array: numbers, needsUpdate: true });
    return;
  }
  geometry.dispose();
  if (name === "index") geometry.setIndex(new Attribute(numbers, 1));
  else geometry.setAttribute(name, new Attribute(numbers, size));
}

function fillInstances(geometry, name, numbers, size) {
  fill(geometry, name, numbers, size, THREE.InstancedBufferAttribute);
  geometry.maxInstancedCount = numbers.length / size;
}

// An instance for each row, which both places and paints it.
const setRows = (geometry, rows) =>
  fillInstances(
    geometry,
    "rows",
    new Float32Array(2 * rows.length).map((_, i) => rows[i >> 1]),
    2,
  );

function squareGeometry() {
  const geometry = new THREE.InstancedBufferGeometry();
  const { attributes, index } = new THREE.PlaneBufferGeometry(2, 2);
  return Object.assign(geometry, { attributes, index });
}
