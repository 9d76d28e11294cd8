// Draws a deformable or a liquid's surface, as a single instance for BODY_VERTEX.

const PLAIN_COLOURS = { liquid: [0.2, 0.55, 0.85], fire: [0.68, 0.68, 0.7] }; // for a material with none; fire's smoke

// In sRGB, as is trackColour.
function ownColour(track) {
  return (!track.coloured && PLAIN_COLOURS[track.kind]) || track.shot.materials[track.material].colour;
}

function trackColour({ colour }, track, state) {
  if (colour === "material") return ownColour(track);
  return colour === "sleep" ? SLEEP_COLOURS[state.asleep ? "asleep" : "awake"] : SCENERY_COLOUR;
}

// The height of a pixel at the camera's target, in the scene's unit.
const pixelSize = (gl, camera) => (2 * VIEW_SLOPE * camera.distance) / gl.canvas.height;

class Skin {
  #state = null;
  #radius = 0;

  constructor(gl, track) {
    Object.assign(this, { gl, track, vertexArray: gl.createVertexArray() });
    gl.bindVertexArray(this.vertexArray);
    this.buffers = [0, 1, 4].map((location) => {
      const buffer = makeBuffer(gl, gl.ARRAY_BUFFER, 0);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, location === 4 ? 4 : 3, gl.FLOAT, false, 0, 0);
      return buffer;
    });
    makeBuffer(gl, gl.ELEMENT_ARRAY_BUFFER, 0);
  }

  update(view) {
    const { gl, track } = this;
    const { target, distance } = view.camera;
    const state = track.stateAt(view.sample);
    gl.bindVertexArray(this.vertexArray);
    if (track.isDeformable ? state.count !== this.#state?.count : state.links !== this.#state?.links) {
      this.surface = surfaceOf(track, state);
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, this.surface.triangles, gl.DYNAMIC_DRAW);
    }
    const origin = state.count > 0 ? pointAt(state.positions, 0) : target;
    // A hair is drawn a pixel wide at least.
    const radius = track.form === "strands" ? Math.max(track.width, pixelSize(gl, view.camera)) / 2 : 0;
    if (state !== this.#state || radius !== this.#radius) {
      const positions = new Float32Array(3 * state.count).map((_, i) => state.positions[i] - origin[i % 3]);
      this.surface.shape(positions, radius).forEach((data, i) => this.#fill(i, data));
    }
    [this.#state, this.#radius] = [state, radius];
    this.placement = [...scale(subtract(origin, target), 1 / distance), 1 / distance];
    this.paint = [...toLinear(trackColour(view, track, state)), track.id + 1];
    if (view.colour === "speed" && track.isDeformable) this.#paintSpeeds(view);
    else gl.disableVertexAttribArray(4);
  }

  #fill(buffer, data) {
    this.gl.bindBuffer(this.gl.ARRAY_BUFFER, this.buffers[buffer]);
    this.gl.bufferData(this.gl.ARRAY_BUFFER, data, this.gl.DYNAMIC_DRAW);
  }

  #paintSpeeds({ action }) {
    const paints = new Float32Array(4 * this.surface.sources.length).fill(this.track.id + 1);
    this.surface.sources.forEach((point, i) =>
      paints.set(toLinear(speedColour(this.#state.speeds[point] / action.topSpeed)), 4 * i),
    );
    this.#fill(2, paints);
    this.gl.enableVertexAttribArray(4);
  }

  drawFaces() {
    const { gl } = this;
    switchTo(gl, gl.CULL_FACE, this.track.form === "surface");
    gl.bindVertexArray(this.vertexArray);
    gl.vertexAttrib4f(2, ...this.placement);
    gl.vertexAttrib4f(3, 0, 0, 0, 1);
    gl.vertexAttrib4f(4, ...this.paint);
    gl.drawElements(gl.TRIANGLES, this.surface.triangles.length, gl.UNSIGNED_INT, 0);
  }
}
