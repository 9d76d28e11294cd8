// The materials of one shot, made as they are first needed. page_looks.cpp writes the looks of its meshes.

const MAP_SLOTS = {
  colour: "map",
  opacity: "alphaMap",
  metallic: "metalnessMap",
  roughness: "roughnessMap",
  emission: "emissiveMap",
  normal: "normalMap",
  occlusion: "aoMap",
};
const SINGLE_NUMBER_MAPS = ["opacity", "metallic", "roughness", "occlusion"];
const MAP_CHUNKS = /#include <((?:alpha|roughness|metalness|emissive|ao|)map_fragment|normal_fragment_maps)>/g;
const WRAPS = [THREE.RepeatWrapping, THREE.ClampToEdgeWrapping, THREE.MirroredRepeatWrapping];

const withChunks = (source, chunks) =>
  Object.entries(chunks).reduce((text, [name, code]) => text.replace(`#include <${name}>`, code), source);

// In three.js all of a material's maps have one placement and fixed channels. Here each has its own.
function withOwnMaps(source) {
  const declarations = Object.values(MAP_SLOTS).map((slot) => `uniform mat3 ${slot}Place; uniform mat4 ${slot}Mix;\n`);
  const rewritten = (_, chunk) =>
    THREE.ShaderChunk[chunk].replace(/texture2D\( (\w+), vUv2? \)/g, "readMap($1, $1Place, $1Mix)");
  return declarations.join("") + source.replace(MAP_CHUNKS, rewritten);
}

function mapUniforms(name, { offset, scale: size, turn, uv_set: set, channel }) {
  const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
  const place = [cos * size[0], sin * size[0], 0, -sin * size[1], cos * size[1], 0, ...offset, set === 1 ? 1 : 0];
  const channels = new THREE.Matrix4();
  if (SINGLE_NUMBER_MAPS.includes(name)) channels.elements.fill(0).fill(1, 4 * channel, 4 * channel + 4);
  return {
    [`${MAP_SLOTS[name]}Place`]: { value: new THREE.Matrix3().fromArray(place) },
    [`${MAP_SLOTS[name]}Mix`]: { value: channels },
  };
}

class Materials {
  #made = new Map();

  // `uniforms` are shared by all of them.
  constructor(shot, uniforms) {
    Object.assign(this, { shot, uniforms });
  }

  #once(key, make) {
    if (!this.#made.has(key)) this.#made.set(key, make());
    return this.#made.get(key);
  }

  #extended(material, vertex, fragment, ownUniforms = {}) {
    material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, this.uniforms, ownUniforms);
      shader.vertexShader = withChunks(shader.vertexShader, vertex);
      if (fragment) shader.fragmentShader = withChunks(withOwnMaps(shader.fragmentShader), fragment);
    };
    return material;
  }

  standard(settings, defines, ownUniforms) {
    const usual = { metalness: 0, roughness: 0.6, shadowSide: THREE.DoubleSide, dithering: true };
    const material = new THREE.MeshStandardMaterial({ ...usual, ...settings });
    for (const name of defines) material.defines[name] = "";
    return this.#extended(material, SURFACE_VERTEX, SURFACE_FRAGMENT, ownUniforms);
  }

  // In the colour that its row of the table has.
  painted(settings) {
    return this.#once(JSON.stringify(settings), () => this.standard(settings, ["PAINTED"]));
  }

  #texture(name, { image: index, wrap }) {
    const isColour = name === "colour" || name === "emission";
    return this.#once(`texture ${index} ${wrap} ${isColour}`, () => {
      const image = this.shot.images[index];
      const texture = new THREE.Texture(image, undefined, WRAPS[wrap[0]], WRAPS[wrap[1]]);
      Object.assign(texture, { anisotropy: 4, encoding: isColour ? THREE.sRGBEncoding : THREE.LinearEncoding });
      texture.needsUpdate = true;
      return texture;
    });
  }

  // A map is left out until its image is ready, and for good if the browser cannot read it.
  #readyMaps(index) {
    return Object.entries(this.shot.looks[index].maps).filter(([, { image }]) => this.shot.images[image].naturalWidth);
  }

  ofLook(index, side) {
    const look = this.shot.looks[index];
    const maps = this.#readyMaps(index);
    return this.#once(`look ${index} ${side} ${maps.length}`, () => {
      const settings = {
        color: new THREE.Color(...look.colour),
        emissive: new THREE.Color(...look.emission),
        metalness: look.metallic,
        roughness: look.roughness,
        opacity: look.opacity,
        transparent: look.blends,
        depthWrite: !look.blends,
        alphaTest: look.cutoff,
        side: look.two_sided ? THREE.DoubleSide : side,
        vertexColors: look.vertex_colours ? THREE.VertexColors : THREE.NoColors,
        normalScale: new THREE.Vector2(look.normal_strength, look.normal_strength),
        aoMapIntensity: look.occlusion_strength,
      };
      for (const [name, map] of maps) settings[MAP_SLOTS[name]] = this.#texture(name, map);
      return this.standard(settings, [], Object.assign({}, ...maps.map((entry) => mapUniforms(...entry))));
    });
  }

  // Where a picture's material is cut out, so is its shadow.
  shadowOf({ alphaTest, map }) {
    const settings = { depthPacking: THREE.RGBADepthPacking, ...(alphaTest > 0 && map && { alphaTest, map }) };
    return this.#once(`shadow ${settings.alphaTest} ${settings.map?.id}`, () =>
      this.#extended(new THREE.MeshDepthMaterial(settings), SHADOW_VERTEX),
    );
  }

  shader(vertexShader, fragmentShader, settings = {}) {
    return new THREE.ShaderMaterial({ vertexShader, fragmentShader, uniforms: this.uniforms, ...settings });
  }

  // For the passes "identity", "silhouette" and "edges".
  unlit(pass, side) {
    const fragment = { identity: IDENTITY_FRAGMENT, silhouette: SILHOUETTE_FRAGMENT, edges: EDGE_FRAGMENT }[pass];
    const transparent = pass !== "identity";
    const settings = { side, transparent, depthWrite: !transparent, defines: { [pass.toUpperCase()]: "" } };
    return this.#once(`${pass} ${side}`, () => this.shader(TAGGED_VERTEX, fragment, settings));
  }
}
