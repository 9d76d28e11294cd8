// Reads the page's data: arrays, images, and the meshes that page_meshes.cpp writes.

function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

const readArray = (Type, text = "") => new Type(fromBase64(text).buffer);
const readJson = (root, name) => JSON.parse(root.querySelector(`script.${name}`)?.textContent ?? "null");

// The items of `array` that `sources` name, each of `size` numbers.
function gathered(array, sources, size) {
  const result = new Float32Array(size * sources.length);
  for (let i = 0; i < sources.length; ++i) {
    for (let part = 0; part < size; ++part) result[size * i + part] = array[size * sources[i] + part];
  }
  return result;
}

function joined(Type, arrays) {
  const result = new Type(arrays.reduce((sum, { length }) => sum + length, 0));
  arrays.reduce((at, array) => (result.set(array, at), at + array.length), 0);
  return result;
}

// Browsers tell the format from the bytes. The page's load event waits for the image.
function readImage(script) {
  const image = new Image();
  image.addEventListener("load", () => dispatchEvent(new Event("textureload")));
  image.src = `data:image/png;base64,${script.textContent}`;
  return image;
}

const readPose = ({ positions, normals }) => ({
  positions: readArray(Float32Array, positions),
  normals: Float32Array.from(readArray(Int8Array, normals)).map((value) => value / 127),
});

function readMesh(script) {
  const mesh = JSON.parse(script.textContent);
  const { positions, normals } = readPose(mesh);
  const Index = positions.length / 3 > 0xffff ? Uint32Array : Uint16Array;
  const parts = mesh.parts.map(({ look, triangles }) => ({ look, triangles: readArray(Index, triangles) }));
  const { min, max } = new THREE.Box3().setFromArray(positions);
  const isEmpty = parts.length === 0;
  return {
    ...mesh,
    positions,
    normals,
    parts,
    isEmpty,
    triangles: joined(
      Index,
      parts.map(({ triangles }) => triangles),
    ),
    uvSets: (mesh.uv_sets ?? []).map((set) => readArray(Float32Array, set).map((x, i) => (i % 2 ? 1 - x : x))),
    colours: mesh.colours && readArray(Float32Array, mesh.colours).filter((_, i) => i % 4 < 3),
    keys: (mesh.keys ?? []).map((key) => ({ sample: key.sample, ...readPose(key) })),
    planes: mesh.planes ?? [],
    followed: mesh.followed && readArray(Uint32Array, mesh.followed),
    middle: isEmpty ? [0, 0, 0] : mix(min.toArray(), max.toArray(), 0.5),
    halfSize: isEmpty ? [0, 0, 0] : scale(subtract(max.toArray(), min.toArray()), 0.5),
  };
}
