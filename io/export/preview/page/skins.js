// Draws a deformable or a liquid's surface.

const LIQUID_SETTINGS = { roughness: 0.12, transparent: true, opacity: 0.72 };

class Skin {
  #state = null;
  #radius = 0;

  constructor(stage, track) {
    const mesh = stage.shot.meshes[track.mesh];
    Object.assign(this, { stage, track, parts: mesh?.parts ?? [{}] });
    this.geometries = this.parts.map(({ look, triangles }) => {
      const geometry = mesh ? geometryOf(mesh, triangles) : new THREE.InstancedBufferGeometry();
      if (track.isDeformable) {
        const roughness = track.kind === "cloth" ? 1 : 0.6; // a highlight would show the triangles of cloth
        stage.addSolid(this, geometry, { look, side: THREE.DoubleSide, roughness, showsSpeeds: true });
        return geometry;
      }
      // Depths go first, so that only the nearest of a liquid's layers is blended.
      const depths = stage.materials.painted({ transparent: true, colorWrite: false });
      stage.add(this, new THREE.Mesh(geometry), (pass) => (pass === "picture" ? depths : null)).renderOrder = 1;
      stage.addSolid(this, geometry, { side: THREE.FrontSide, ...LIQUID_SETTINGS }).renderOrder = 2;
      return geometry;
    });
    this.ownColours = mesh?.colours;
  }

  #fill(name, numbers, size) {
    for (const geometry of this.geometries) fill(geometry, name, numbers, size);
  }

  update(view) {
    const { stage, track } = this;
    const state = track.stateAt(view.sample);
    if (track.isDeformable ? state.count !== this.#state?.count : state.links !== this.#state?.links) {
      this.surface = surfaceOf(track, state);
      if (this.surface.triangles) this.#fill("index", this.surface.triangles);
    }
    const origin = state.count > 0 ? pointAt(state.positions, 0) : view.camera.target;
    // A hair is drawn a pixel wide at least.
    const radius = track.form === "strands" ? Math.max(track.width, view.pixelSize) / 2 : 0;
    if (state !== this.#state || radius !== this.#radius) {
      const positions = new Float32Array(3 * state.count).map((_, i) => state.positions[i] - origin[i % 3]);
      const [vertices, normals] = this.surface.shape(positions, radius);
      this.#fill("position", vertices, 3);
      this.#fill("normal", normals, 3);
    }
    [this.#state, this.#radius] = [state, radius];

    const paint = trackPaint(view, track, state);
    const row = stage.poses.take(1);
    stage.poses.place(row, view.camera, origin);
    stage.poses.paint(row, view, track.id, paint?.colour ?? [1, 1, 1]);
    const isShown = state.count > 0 && view.sample < (track.lost_at ?? Infinity);
    for (const geometry of this.geometries) setRows(geometry, isShown ? [row] : []);
    const colours = paint ? this.ownColours : this.#speedColours(view);
    if (colours) this.#fill("color", colours, 3);
    if (isShown) for (const shown of paintsOf(view, this, paint ?? speedScale(view))) stage.legend.add(shown);
  }

  #speedColours(view) {
    const colours = new Float32Array(3 * this.surface.sources.length);
    this.surface.sources.forEach((point, i) =>
      colours.set(toLinear(speedColour(view, this.#state.speeds[point])), 3 * i),
    );
    return colours;
  }
}
