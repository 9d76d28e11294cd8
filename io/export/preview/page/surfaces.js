// The surfaces that are drawn over a track's points. Each has `sources` (the point that each vertex belongs to),
// `shape`, which gives the vertices and their normals from the points' positions, and `triangles` unless a mesh
// has them.

const CREASE_COSINE = Math.cos(radians(50));

// Weighted by area. This runs for every picture, so it makes no arrays on the way.
function vertexNormals(p, triangles) {
  const normals = new Float32Array(p.length);
  for (let t = 0; t < triangles.length; t += 3) {
    const a = 3 * triangles[t];
    const b = 3 * triangles[t + 1];
    const c = 3 * triangles[t + 2];
    for (let axis = 0; axis < 3; ++axis) {
      const u = (axis + 1) % 3;
      const v = (axis + 2) % 3;
      const part = (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) - (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]);
      normals[a + axis] += part;
      normals[b + axis] += part;
      normals[c + axis] += part;
    }
  }
  for (let i = 0; i < normals.length; i += 3) {
    const size = Math.sqrt(normals[i] ** 2 + normals[i + 1] ** 2 + normals[i + 2] ** 2);
    for (let axis = 0; axis < 3; ++axis) normals[i + axis] = size > 0 ? normals[i + axis] / size : 1;
  }
  return normals;
}

function smoothSurface(triangles, count) {
  return {
    triangles,
    sources: new Uint32Array(count).map((_, i) => i),
    shape: (positions) => [positions, vertexNormals(positions, triangles)],
  };
}

// A point has a vertex for each side of the creases that the surface has in the form `start`.
function creasedSurface(corners, start) {
  const sides = Array.from({ length: start.length / 3 }, () => []);
  const sources = [];
  const triangles = corners.map((point, corner) => {
    const [a, b, c] = [0, 1, 2].map((i) => pointAt(start, corners[corner - (corner % 3) + i]));
    const normal = normalize(cross(subtract(b, a), subtract(c, a)));
    let side = sides[point].find((other) => !(dot(other.normal, normal) < CREASE_COSINE));
    if (!side) sides[point].push((side = { normal, vertex: sources.push(point) - 1 }));
    return side.vertex;
  });
  const shape = (positions) => {
    const vertices = gathered(positions, sources, 3);
    return [vertices, vertexNormals(vertices, triangles)];
  };
  return { triangles, sources, shape };
}

// A ring around each point of a strand, and one of no size at each end to close it.
function tubeSurface(starts) {
  const sides = starts.at(-1) > 5000 ? 4 : 10;
  const [sources, triangles] = [[], []];
  for (let strand = 1; strand < starts.length; ++strand) {
    const [first, last] = [starts[strand - 1], starts[strand] - 1];
    for (let point = first - 1; point <= last + 1; ++point) {
      const ring = sources.length;
      for (let side = 0; side < sides; ++side) {
        sources.push(clamp(point, first, last));
        const [a, b] = [ring + side, ring + ((side + 1) % sides)];
        if (point <= last) triangles.push(a, b, b + sides, a, b + sides, a + sides);
      }
    }
  }
  const angles = Array.from({ length: sides }, (_, side) => (2 * Math.PI * side) / sides);
  const shape = (positions, radius) => {
    const [vertices, normals] = [0, 1].map(() => new Float32Array(3 * sources.length));
    let at = 0;
    const addRing = (centre, size, normalAt) => {
      for (const angle of angles) {
        const normal = normalAt(angle);
        normals.set(normal, at);
        vertices.set(add(centre, scale(normal, size)), at);
        at += 3;
      }
    };
    for (let strand = 1; strand < starts.length; ++strand) {
      const [first, last] = [starts[strand - 1], starts[strand] - 1];
      let [across, over, along] = axesAbout([0, 0, 1], [0, 1, 0]);
      for (let point = first; point <= last; ++point) {
        const centre = pointAt(positions, point);
        const [behind, ahead] = [point - 1, point + 1].map((i) => pointAt(positions, clamp(i, first, last)));
        const chord = subtract(ahead, behind);
        if (norm(chord) > 0) along = normalize(chord);
        const lean = norm(cross(over, along)) > 0.1 ? over : across; // the last ring's, so that the tube does not twist
        [across, over] = axesAbout(along, lean);
        if (point === first) addRing(centre, 0, () => scale(along, -1));
        addRing(centre, radius, (angle) => add(scale(across, Math.cos(angle)), scale(over, Math.sin(angle))));
        if (point === last) addRing(centre, 0, () => along);
      }
    }
    return [vertices, normals];
  };
  return { triangles: Uint32Array.from(triangles), sources, shape };
}

// An artist's mesh, whose vertices are split along the seams of its UVs. Those are shaded as if they were not.
function dressedSurface(mesh, points) {
  const sources = Array.from(mesh.followed, (point) => points[point]);
  const atPoint = new Map();
  const welds = sources.map((point, vertex) => {
    if (!atPoint.has(point)) atPoint.set(point, []);
    const normal = pointAt(mesh.normals, vertex);
    const twin = atPoint.get(point).find((other) => dot(pointAt(mesh.normals, other), normal) > 0.97);
    if (twin === undefined) atPoint.get(point).push(vertex);
    return twin ?? vertex;
  });
  const welded = mesh.triangles.map((vertex) => welds[vertex]);
  const shape = (positions) => {
    const vertices = gathered(positions, sources, 3);
    return [vertices, gathered(vertexNormals(vertices, welded), welds, 3)];
  };
  return { sources, shape };
}

function surfaceOf(track, state) {
  if (track.mesh !== undefined) return dressedSurface(track.shot.meshes[track.mesh], track.pointsWith(state.count));
  if (track.form === "strands") return tubeSurface(track.strand_starts);
  if (track.form === "surface") return smoothSurface(state.triangles, state.count);
  const triangles = track.trianglesWith(state.count);
  const keepsCreases = track.kind === "soft_body" && state.count === track.points;
  return keepsCreases ? creasedSurface(triangles, track.stateAt(0).positions) : smoothSurface(triangles, state.count);
}
