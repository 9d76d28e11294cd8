// The skin of a character, which stands for its bodies. page_characters.cpp writes it.

const BONE_FLOATS = 12; // four columns

class CharacterSkin {
  #sample = null;

  constructor(stage, character, mesh) {
    Object.assign(this, { stage, character, mesh });
    this.bones = readArray(Uint32Array, mesh.bones);
    this.weights = readArray(Float32Array, mesh.weights);
    this.influences = (3 * this.bones.length) / mesh.positions.length;
    // Each vertex is painted as, and selects, the body of its heaviest bone.
    const owners = this.bones.filter((_, i) => i % this.influences === 0).map((bone) => character.bodies[bone]);
    this.owners = [...new Set(owners)];
    this.rows = new Float32Array(2 * owners.length).map((_, i) => owners[i >> 1]);
    this.geometries = mesh.parts.map(({ look, triangles }) => {
      const geometry = geometryOf(mesh, triangles, THREE.BufferGeometry);
      stage.addSolid(this, geometry, { look, side: sideOf(mesh) });
      return geometry;
    });
  }

  update(view) {
    const { stage, character } = this;
    const isPresent = character.pose_numbers[Math.floor(view.sample)] >= 0;
    const row = stage.poses.take(1);
    stage.poses.place(row, view.camera, character.origin, isPresent ? 1 : 0);
    stage.poses.paint(row, view, -1, GROUND_COLOUR);
    for (let i = 0; i < this.rows.length; i += 2) this.rows[i] = row;
    for (const geometry of this.geometries) fill(geometry, "rows", this.rows, 2);
    if (!isPresent) return;
    for (const id of this.owners) {
      const own = bodyPaint(view, view.shot.bodies[id], view.states[id]) ?? speedScale(view);
      for (const paint of paintsOf(view, this.mesh, own)) stage.legend.add(paint);
    }
    if (this.#sample !== view.sample) this.#pose((this.#sample = view.sample));
  }

  #pose(sample) {
    const { mesh, bones, weights, influences } = this;
    const { poses, pose_numbers: numbers } = this.character;
    const [early, late] = [Math.floor(sample), Math.ceil(sample)].map((i) =>
      readArray(Float32Array, poses[numbers[i]]),
    );
    const columns = early.map((value, i) => value + ((late[i] ?? value) - value) * (sample % 1));
    const skinned = (vectors, isPoint) => {
      const result = new Float32Array(vectors.length);
      weights.forEach((weight, i) => {
        const [at, bone] = [3 * Math.floor(i / influences), BONE_FLOATS * bones[i]];
        for (let axis = 0; axis < 3 && weight > 0; ++axis) {
          let value = isPoint ? columns[bone + 9 + axis] : 0;
          for (let from = 0; from < 3; ++from) value += columns[bone + 3 * from + axis] * vectors[at + from];
          result[at + axis] += weight * value;
        }
      });
      return result;
    };
    const [positions, normals] = [skinned(mesh.positions, true), skinned(mesh.normals, false)];
    for (let i = 0; i < normals.length; i += 3) normals.set(normalize(pointAt(normals, i / 3)), i);
    for (const geometry of this.geometries) {
      fill(geometry, "position", positions, 3);
      fill(geometry, "normal", normals, 3);
    }
  }
}
