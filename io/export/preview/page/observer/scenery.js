// The meshes that preview_view.cpp writes, as objects of three.js. Lengths are in metres.

const SEEN_POINT_VERTEX = `
  attribute float width;
  uniform float pixels;
  varying vec3 tint;
  #include <common>
  #include <logdepthbuf_pars_vertex>
  void main() {
    vec4 place = modelViewMatrix * vec4(position, 1.0);
    gl_Position = projectionMatrix * place;
    gl_PointSize = max(1.5, pixels * projectionMatrix[1][1] * width / -place.z);
    tint = color;
    #include <logdepthbuf_vertex>
  }`;
const SEEN_POINT_FRAGMENT = `
  varying vec3 tint;
  #include <logdepthbuf_pars_fragment>
  void main() {
    float out2 = dot(2.0 * gl_PointCoord - 1.0, 2.0 * gl_PointCoord - 1.0);
    if (out2 > 1.0) discard;
    #include <logdepthbuf_fragment>
    gl_FragColor = vec4(pow(tint * (1.0 - 0.5 * out2), vec3(1.0 / 2.2)), 1.0);
  }`;

function seenTexture({ image, wrap, offset, scale: size, turn }, images) {
  const wraps = [THREE.RepeatWrapping, THREE.ClampToEdgeWrapping, THREE.MirroredRepeatWrapping];
  const texture = new THREE.Texture(images[image], undefined, wraps[wrap[0]], wraps[wrap[1]]);
  const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
  texture.matrix.fromArray([cos * size[0], sin * size[0], 0, -sin * size[1], cos * size[1], 0, ...offset, 1]);
  const settings = { matrixAutoUpdate: false, anisotropy: 4, encoding: THREE.sRGBEncoding, needsUpdate: true };
  return Object.assign(texture, settings);
}

class Scenery {
  group = new THREE.Group();
  pixels = { value: 1 }; // half the picture's height, times the metres in a unit
  #scripts = document.querySelectorAll("script.view");
  #read = new Map(); // the last few views, by their place among those that are kept
  #shown = null;

  constructor(shot, images) {
    this.shot = shot;
    const textures = shot.looks.map(({ maps: { colour } }) =>
      images[colour?.image]?.naturalWidth ? seenTexture(colour, images) : null,
    );
    this.objects = shot.meshes.map((mesh) => {
      const object = mesh.is_points ? this.#points() : this.#surface(mesh, textures[mesh.look]);
      if (mesh.triangles !== undefined) this.#setFaces(object, mesh);
      this.group.add(object);
      return Object.assign(object, { name: mesh.name, frustumCulled: false });
    });
    this.group.scale.setScalar(shot.metres_per_unit);
  }

  #points() {
    const shaders = { vertexShader: SEEN_POINT_VERTEX, fragmentShader: SEEN_POINT_FRAGMENT };
    const settings = { ...shaders, uniforms: { pixels: this.pixels }, vertexColors: THREE.VertexColors };
    return new THREE.Points(new THREE.BufferGeometry(), new THREE.ShaderMaterial(settings));
  }

  #surface(mesh, map) {
    const look = this.shot.looks[mesh.look];
    const material = new THREE.MeshLambertMaterial({
      map,
      color: new THREE.Color(...look.colour),
      opacity: look.opacity,
      transparent: look.blends,
      alphaTest: look.cutoff,
      side: mesh.two_sided ? THREE.DoubleSide : THREE.FrontSide,
      vertexColors: THREE.VertexColors,
    });
    return new THREE.Mesh(new THREE.BufferGeometry(), material);
  }

  #setFaces(object, { triangles, welds, uvs }) {
    object.geometry.dispose();
    object.geometry = new THREE.BufferGeometry();
    const [corners, firsts] = [triangles, welds].map((text) => readArray(Uint32Array, text));
    object.geometry.setIndex(new THREE.BufferAttribute(corners, 1));
    if (uvs) object.geometry.setAttribute("uv", new THREE.BufferAttribute(readArray(Float32Array, uvs), 2));
    object.userData = { welds: firsts, welded: corners.map((vertex) => firsts[vertex]) };
  }

  #view(index) {
    if (!this.#read.has(index)) {
      if (this.#read.size > 2) this.#read.delete(this.#read.keys().next().value);
      const meshes = JSON.parse(this.#scripts[index].textContent).meshes.map((mesh) => ({
        ...mesh,
        positions: readArray(Float32Array, mesh.positions),
        colours: new Float32Array(fromBase64(mesh.colours)).map((value) => (value / 255) ** 2),
      }));
      this.#read.set(index, meshes);
    }
    return this.#read.get(index);
  }

  // Between two views that are kept, meshes whose faces stay are blended, and the others are held.
  show(sample) {
    if (sample === this.#shown) return;
    this.#shown = sample;
    const { kept, meshes } = this.shot;
    const index = kept.findLastIndex((held) => held <= sample);
    const share = kept[index] === sample ? 0 : (sample - kept[index]) / (kept[index + 1] - kept[index]);
    const [before, after] = [this.#view(index), this.#view(share > 0 ? index + 1 : index)];
    this.objects.forEach((object, i) => {
      const [from, to] = [before[i], after[i]];
      const isFixed = meshes[i].triangles !== undefined;
      object.visible = from.present && from.positions.length > 0;
      if (!object.visible) return;
      if (from.triangles !== undefined) this.#setFaces(object, from);
      else if (!isFixed) object.geometry.dispose();
      const fill = (name, numbers, size = 3) => {
        const held = isFixed && object.geometry.getAttribute(name);
        if (held) held.set(numbers).needsUpdate = true;
        else object.geometry.setAttribute(name, new THREE.BufferAttribute(numbers.slice(), size));
      };
      const blended = (a, b) => (isFixed && share > 0 ? a.map((value, at) => value + (b[at] - value) * share) : a);
      const positions = blended(from.positions, to.positions);
      fill("position", positions);
      fill("color", blended(from.colours, to.colours));
      if (meshes[i].is_points) fill("width", readArray(Float32Array, from.widths), 1);
      else fill("normal", gathered(vertexNormals(positions, object.userData.welded), object.userData.welds, 3));
    });
  }
}
