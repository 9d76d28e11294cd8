// Bodies and debris. The many bodies of one mesh are its instances, and meshes that few have are merged.

const MOST_MERGED_VERTICES = 2000; // of all the copies of one mesh

// Of a mesh, by the names that shaders know them by: the numbers, and how many a vertex has.
function attributesOf({ positions, normals, uvSets, colours }) {
  const all = { position: [positions, 3], normal: [normals, 3], color: [colours, 3] };
  Object.assign(all, { uv: [uvSets[0], 2], secondUv: [uvSets.at(-1), 2] });
  return Object.entries(all).filter(([, [numbers]]) => numbers);
}

function geometryOf(mesh, indices, Geometry = THREE.InstancedBufferGeometry) {
  const geometry = new Geometry();
  for (const [name, [numbers, size]] of attributesOf(mesh)) fill(geometry, name, numbers, size);
  fill(geometry, "index", indices);
  return geometry;
}

// Each piece is some `indices` of a `mesh`, for the body `id`. Their meshes have the same attributes.
function mergedGeometry(pieces) {
  const indices = [];
  let count = 0;
  const vertices = pieces.map((piece) => {
    const numbers = new Map();
    for (const vertex of piece.indices) {
      if (!numbers.has(vertex)) numbers.set(vertex, count++);
      indices.push(numbers.get(vertex));
    }
    return [...numbers.keys()];
  });
  const geometry = new THREE.BufferGeometry();
  attributesOf(pieces[0].mesh).forEach(([name, [, size]], a) => {
    const arrays = pieces.map(({ mesh }, i) => gathered(attributesOf(mesh)[a][1][0], vertices[i], size));
    fill(geometry, name, joined(Float32Array, arrays), size);
  });
  const rows = pieces.map(({ id }, i) => new Float32Array(2 * vertices[i].length).fill(id));
  fill(geometry, "rows", joined(Float32Array, rows), 2);
  fill(geometry, "index", Uint32Array.from(indices));
  return geometry;
}

// Vertices are split where a surface has a crease, so there an edge belongs to one triangle only. Seams of UVs would
// pass for creases, so a textured mesh has none.
function creaseEdges({ triangles, positions, uvSets }) {
  const vertexCount = positions.length / 3;
  const lone = new Set();
  (uvSets.length > 0 ? [] : triangles).forEach((from, corner) => {
    const to = triangles[corner % 3 === 2 ? corner - 2 : corner + 1];
    const key = Math.min(from, to) * vertexCount + Math.max(from, to);
    if (!lone.delete(key)) lone.add(key);
  });
  return Uint32Array.from([...lone].flatMap((key) => [Math.floor(key / vertexCount), key % vertexCount]));
}

const sideOf = (mesh) => (mesh.two_sided ? THREE.DoubleSide : THREE.FrontSide);

// The paints that a mesh's parts show, of which `own` is that of what has the mesh.
const paintsOf = (view, { parts }, own) =>
  parts.map(({ look }) => (view.colour === "material" && look !== undefined ? lookPaint(view.shot, look) : own));

function deform(geometry, { keys }, sample) {
  const from = keys.findLast((key) => key.sample <= sample);
  const to = keys.find((key) => key.sample >= sample);
  const share = from === to ? 0 : (sample - from.sample) / (to.sample - from.sample);
  const blended = (name) => from[name].map((value, at) => value + (to[name][at] - value) * share);
  fill(geometry, "position", blended("positions"), 3);
  fill(geometry, "normal", blended("normals"), 3);
}

// All of a shot's bodies, as its "display" or its "collision" geometry.
class Bodies {
  #deforming = [];

  constructor(stage, kind) {
    const { shot } = stage;
    Object.assign(this, { stage, kind });
    const users = shot.meshes.map(() => []);
    shot.bodies.forEach((body, id) => users[body[kind]]?.push(id));
    const merged = new Map(); // pieces, by how they are drawn
    const add = (geometry, look, side) =>
      look === "edges" ? stage.addEdges(this, geometry) : stage.addSolid(this, geometry, { look, side });
    shot.meshes.forEach((mesh, i) => {
      const ids = users[i];
      if (ids.length === 0 || mesh.isEmpty) return;
      mesh.edges ??= creaseEdges(mesh);
      const isRare = ids.length === 1 || (ids.length * mesh.positions.length) / 3 < MOST_MERGED_VERTICES;
      for (const { look, triangles: indices } of [...mesh.parts, { look: "edges", triangles: mesh.edges }]) {
        if (indices.length === 0) continue;
        if (isRare && mesh.keys.length === 0) {
          const key = [look, sideOf(mesh), attributesOf(mesh).map(([name]) => name)].join();
          if (!merged.has(key)) merged.set(key, []);
          merged.get(key).push(...ids.map((id) => ({ mesh, indices, id, look })));
          continue;
        }
        const geometry = geometryOf(mesh, indices);
        setRows(geometry, ids);
        add(geometry, look, sideOf(mesh));
        if (mesh.keys.length > 0) this.#deforming.push([geometry, mesh]);
      }
    });
    for (const pieces of merged.values()) add(mergedGeometry(pieces), pieces[0].look, sideOf(pieces[0].mesh));
  }

  update(view) {
    const { poses, legend } = this.stage;
    const { shot, camera, states } = view;
    const speeds = speedScale(view);
    shot.bodies.forEach((body, id) => {
      const { position, rotation, present } = states[id];
      const mesh = shot.meshes[body[this.kind]];
      // Edges fade as they crowd together on the screen.
      const pixels = mesh?.edges ? norm(mesh.halfSize) / view.pixelSize : 0;
      const edgeOpacity = clamp((0.12 * pixels) / Math.sqrt((mesh?.edges?.length ?? 0) + 1), 0, 0.3);
      poses.place(id, camera, position, present ? 1 : 0, rotation);
      poses.paint(id, view, id, bodyColour(view, id), edgeOpacity, mesh);
      if (!present || !mesh) return;
      for (const paint of paintsOf(view, mesh, bodyPaint(view, body, states[id]) ?? speeds)) legend.add(paint);
    });
    for (const [geometry, mesh] of this.#deforming) deform(geometry, mesh, view.sample);
  }
}

// The grains of one set of debris.
class Debris {
  constructor(stage, track) {
    Object.assign(this, { stage, track, meshes: track.debris.map((index) => stage.shot.meshes[index]) });
    this.geometries = this.meshes.map((mesh) =>
      mesh.parts.map(({ look, triangles }) => {
        const geometry = geometryOf(mesh, triangles);
        stage.addSolid(this, geometry, { look, side: sideOf(mesh) });
        return geometry;
      }),
    );
  }

  update(view) {
    const { stage, track } = this;
    const state = track.stateAt(view.sample);
    const paint = trackPaint(view, track, state);
    const first = stage.poses.take(state.count);
    const rows = this.meshes.map(() => []);
    for (let i = 0; i < state.count; ++i) {
      stage.poses.place(first + i, view.camera, pointAt(state.positions, i), state.widths[i], state.rotations[i]);
      stage.poses.paint(first + i, view, track.id, paint?.colour ?? speedColour(view, state.speeds[i]));
      rows[state.shapes[i]].push(first + i);
    }
    this.meshes.forEach((mesh, i) => {
      for (const geometry of this.geometries[i]) setRows(geometry, rows[i]);
      if (rows[i].length === 0) return;
      for (const shown of paintsOf(view, mesh, paint ?? speedScale(view))) stage.legend.add(shown);
    });
  }
}
