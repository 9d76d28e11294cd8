// What is drawn: a batch of instances for each shape, the planes, and their colours.

const INSTANCE_FLOATS = 12; // the attributes 2 to 4 of BODY_VERTEX
const [FLOOR, WALL, BARE_GRID] = [1, 0.12, 0]; // the kinds of plane, by their opacity
const SCENERY_COLOUR = [0.5, 0.53, 0.59];
const GROUND_COLOUR = [0.34, 0.37, 0.43];
const SLEEP_COLOURS = { awake: [1, 0.6, 0.28], asleep: [0.36, 0.53, 0.8], keyframed: [0.55, 0.8, 0.55] };
const SPEED_COLOURS = [
  [0.27, 0.31, 0.62],
  [0.62, 0.3, 0.62],
  [0.91, 0.39, 0.42],
  [0.99, 0.65, 0.28],
  [0.99, 0.95, 0.6],
];

function rampColour(colours, share) {
  const along = clamp(share, 0, 1) * (colours.length - 1);
  const below = Math.min(Math.floor(along), colours.length - 2);
  return mix(colours[below], colours[below + 1], along - below);
}

const speedColour = (share) => rampColour(SPEED_COLOURS, share);

// In sRGB.
function bodyColour({ shot, colour, action }, id, state) {
  const body = shot.bodies[id];
  const own = shot.materials[body.material].colour;
  if (body.type === "static") return colour === "material" && body.coloured ? own : SCENERY_COLOUR;
  if (colour === "speed") return speedColour(norm(state.velocity) / action.topSpeed);
  if (colour === "sleep") return SLEEP_COLOURS[state.asleep ? "asleep" : body.mass > 0 ? "awake" : "keyframed"];
  return scale(own, 0.9 + 0.14 * ((id * 0.618034) % 1)); // a little variety tells neighbours apart
}

// A floor fills the picture, so its own colour is toned down.
function planeColour({ shot, colour }, id) {
  const body = shot.bodies[id];
  if (colour !== "material" || !body?.coloured) return GROUND_COLOUR;
  const own = shot.materials[body.material].colour;
  return mix(GROUND_COLOUR, scale(own, Math.min(1, 0.46 / Math.max(...own))), 0.45);
}

const toLinear = (colour) => colour.map((value) => value ** 2.2);

// Vertices are split where a surface has a crease, so there an edge belongs to one triangle only.
function creaseEdges({ triangles, positions }) {
  const vertexCount = positions.length / 3;
  const lone = new Set();
  triangles.forEach((from, corner) => {
    const to = triangles[corner % 3 === 2 ? corner - 2 : corner + 1];
    const key = Math.min(from, to) * vertexCount + Math.max(from, to);
    if (!lone.delete(key)) lone.add(key);
  });
  return Uint32Array.from([...lone].flatMap((key) => [Math.floor(key / vertexCount), key % vertexCount]));
}

// All the bodies of one shape, drawn in one call.
class Batch {
  count = 0;

  constructor(gl, shape, bodies) {
    Object.assign(this, { gl, shape, bodies, instances: new Float32Array(bodies.length * INSTANCE_FLOATS) });
    this.vertexArray = gl.createVertexArray();
    gl.bindVertexArray(this.vertexArray);
    this.vertexBuffers = [shape.positions, shape.normals].map((data, location) => {
      const buffer = makeBuffer(gl, gl.ARRAY_BUFFER, data);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
      return buffer;
    });
    this.instanceBuffer = makeBuffer(gl, gl.ARRAY_BUFFER, this.instances);
    for (let i = 0; i < 3; ++i) {
      gl.enableVertexAttribArray(2 + i);
      gl.vertexAttribPointer(2 + i, 4, gl.FLOAT, false, 4 * INSTANCE_FLOATS, 16 * i);
      gl.vertexAttribDivisor(2 + i, 1);
    }
    const edges = creaseEdges(shape);
    const indices = new Uint32Array(shape.triangles.length + edges.length);
    indices.set(shape.triangles);
    indices.set(edges, shape.triangles.length);
    makeBuffer(gl, gl.ELEMENT_ARRAY_BUFFER, indices);
    this.edgeIndexCount = edges.length;
  }

  update(view) {
    const { gl, instances } = this;
    const { target, distance } = view.camera;
    this.count = 0;
    for (const id of this.bodies) {
      const state = view.states[id];
      if (!state.present) continue;
      const at = INSTANCE_FLOATS * this.count++;
      instances.set(scale(subtract(state.position, target), 1 / distance), at);
      instances[at + 3] = 1 / distance;
      instances.set(state.rotation, at + 4);
      instances.set(toLinear(bodyColour(view, id, state)), at + 8);
      instances[at + 11] = id + 1;
    }
    gl.bindBuffer(gl.ARRAY_BUFFER, this.instanceBuffer);
    gl.bufferData(gl.ARRAY_BUFFER, instances, gl.DYNAMIC_DRAW);
    if (this.shape.keys.length > 0) this.#deform(view.sample);
  }

  #deform(sample) {
    const { gl, shape } = this;
    const from = shape.keys.findLast((key) => key.sample <= sample);
    const to = shape.keys.find((key) => key.sample >= sample);
    const share = from === to ? 0 : (sample - from.sample) / (to.sample - from.sample);
    this.vertexBuffers.forEach((buffer, i) => {
      const blended = from.arrays[i].map((value, at) => value + (to.arrays[i][at] - value) * share);
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, blended, gl.DYNAMIC_DRAW);
    });
  }

  drawFaces(first = 0, end = this.shape.triangles.length) {
    switchTo(this.gl, this.gl.CULL_FACE, !this.shape.two_sided);
    this.#draw(this.gl.TRIANGLES, first, end - first);
  }

  drawEdges() {
    this.#draw(this.gl.LINES, this.shape.triangles.length, this.edgeIndexCount);
  }

  #draw(mode, first, count) {
    this.gl.bindVertexArray(this.vertexArray);
    this.gl.drawElementsInstanced(mode, count, this.gl.UNSIGNED_INT, 4 * first, this.count);
  }
}

// `geometry` is "display" or "collision".
function makeBatches(gl, shot, geometry) {
  const bodiesOf = shot.shapes.map(() => []);
  shot.bodies.forEach((body, id) => bodiesOf[body[geometry]].push(id));
  return shot.shapes.flatMap((shape, i) =>
    bodiesOf[i].length > 0 && shape.triangles.length > 0 ? [new Batch(gl, shape, bodiesOf[i])] : [],
  );
}

// The uniforms of each plane. Floors are solid and walls are seen through; with no floor there is a bare grid.
function planesOf(view) {
  const { shot, states, geometry, action } = view;
  const planes = shot.bodies.flatMap((body, id) =>
    (states[id].present ? shot.shapes[body[geometry]].planes : []).map((plane) => {
      const normal = normalize(rotate(states[id].rotation, plane.normal));
      const point = add(states[id].position, rotate(states[id].rotation, plane.point));
      return placePlane(view, point, normal, id, dot(normal, shot.upward) > 0.5 ? FLOOR : WALL);
    }),
  );
  if (planes.some((plane) => plane.planeOpacity === FLOOR)) return planes;
  const height = Math.min(0, dot(action.low, shot.upward)) - 2e-3 * view.camera.distance;
  return [...planes, placePlane(view, scale(shot.upward, height), shot.upward, -1, BARE_GRID)];
}

function placePlane(view, point, normal, id, opacity) {
  const { shot, camera, action } = view;
  const [u, v] = axesAbout(normal, shot.upward);
  const { target, distance } = camera;
  const fromPoint = subtract(target, point);
  const decade = Math.log10(distance / 25);
  const cell = 10 ** Math.floor(decade);
  const height = dot(fromPoint, normal);
  const reach =
    opacity === FLOOR
      ? 5 + (12 * Math.abs(height)) / distance
      : opacity === BARE_GRID
        ? 1.5
        : (0.8 * diagonal(action)) / distance;
  return {
    planeCentre: scale(normal, -height / distance),
    planeNormal: normal,
    planeU: u,
    planeV: v,
    planeReach: reach,
    planeOpacity: opacity,
    planePaint: [...toLinear(planeColour(view, id)), id + 1],
    gridCell: cell / distance,
    gridBlend: decade - Math.floor(decade),
    gridOffset: [u, v].map((axis) => (dot(fromPoint, axis) % (100 * cell)) / distance),
  };
}
