// All that is drawn of one shot, as objects of three.js.
//
// It is made of parts, which have `update(view)`. Each of their objects chooses a material for a pass, or none to be
// left out: "picture", "silhouette" (what is marked), "overlay", and "identity" (what a click would select).

class Stage {
  group = new THREE.Group();
  poses = new Poses();
  legend = new Set(); // the paints in the last picture
  #choices = new Map(); // by object: its part, and how it chooses its material
  #byGeometry = {};
  #shown = new Set();

  constructor(shot, uniforms) {
    this.shot = shot;
    this.materials = new Materials(shot, { ...uniforms, poses: this.poses.uniform });
    const has = (form) => shot.tracks.some((track) => track.form === form);
    const partOf = (track) => {
      if (track.form === "debris") return new Debris(this, track);
      return track.isDeformable || track.form === "surface" ? new Skin(this, track) : [];
    };
    const sprites = ["beads", "puffs"].filter(has).map((form) => new Sprites(this, form));
    this.parts = [new Planes(this), ...shot.tracks.flatMap(partOf), ...sprites, new Trails(this), new Overlays(this)];
  }

  add(part, object, materialFor) {
    Object.assign(object, { frustumCulled: false, matrixAutoUpdate: false }); // its shader places it
    this.#choices.set(object, { part, materialFor });
    this.group.add(object);
    return object;
  }

  // It shows its `look`, if it has one and the colouring is by material. Otherwise it is painted, with these settings.
  addSolid(part, geometry, { look, showsSpeeds = false, ...settings }) {
    const { materials } = this;
    const object = Object.assign(new THREE.Mesh(geometry), { receiveShadow: true });
    return this.add(part, object, (pass, { colour }) => {
      if (pass === "overlay") return null;
      if (pass !== "picture") return materials.unlit(pass, settings.side);
      const vertexColors = showsSpeeds && colour === "speed" ? THREE.VertexColors : THREE.NoColors;
      const isOwn = look !== undefined && colour === "material";
      const material = isOwn ? materials.ofLook(look, settings.side) : materials.painted({ ...settings, vertexColors });
      Object.assign(object, { castShadow: material.opacity > 0.8, customDepthMaterial: materials.shadowOf(material) });
      return material;
    });
  }

  addEdges(part, geometry) {
    const material = this.materials.unlit("edges", THREE.FrontSide);
    this.add(part, new THREE.LineSegments(geometry), (pass) => (pass === "picture" ? material : null));
  }

  #partsFor(geometry) {
    const skins = (geometry === "display" ? this.shot.characters : []).flatMap((character) =>
      character.skins.map((mesh) => new CharacterSkin(this, character, this.shot.meshes[mesh])),
    );
    return [new Bodies(this, geometry), ...skins];
  }

  update(view) {
    this.#shown = new Set([...(this.#byGeometry[view.geometry] ??= this.#partsFor(view.geometry)), ...this.parts]);
    this.legend.clear();
    this.flame = { centre: [0, 0, 0], area: 0 }; // the sums, over what glows, of its place times its area and of that
    this.poses.begin(this.shot.bodies.length);
    for (const part of this.#shown) part.update(view);
    this.poses.finish();
  }

  // Chooses the materials, and gives them any `settings`.
  dress(pass, view, settings) {
    for (const [object, { part, materialFor }] of this.#choices) {
      const material = this.#shown.has(part) && object.geometry.maxInstancedCount !== 0 && materialFor(pass, view);
      object.visible = Boolean(material);
      if (material) object.material = Object.assign(material, settings);
    }
  }
}
