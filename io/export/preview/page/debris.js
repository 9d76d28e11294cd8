// The grains of one set of debris that have one of its shapes, drawn as bodies are.
class DebrisBatch extends Batch {
  constructor(gl, shape, track, choice) {
    super(gl, shape, []);
    Object.assign(this, { track, choice });
  }

  update(view) {
    const { gl, track } = this;
    const { target, distance } = view.camera;
    const state = track.stateAt(view.sample);
    const plain = trackColour(view, track, state);
    const instances = [];
    for (let i = 0; i < state.count; ++i) {
      if (state.shapes[i] !== this.choice) continue;
      const position = subtract([...state.positions.subarray(3 * i, 3 * i + 3)], target);
      const colour = view.colour === "speed" ? speedColour(state.speeds[i] / view.action.topSpeed) : plain;
      instances.push(...scale(position, 1 / distance), state.widths[i] / distance, ...state.rotations[i]);
      instances.push(...toLinear(colour), track.id + 1);
    }
    this.count = instances.length / INSTANCE_FLOATS;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.instanceBuffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(instances), gl.DYNAMIC_DRAW);
  }

  drawEdges() {} // on something so small, they would hide its faces
}

const makeDebrisBatches = (gl, { tracks, shapes }) =>
  tracks.flatMap((track) =>
    (track.debris_shapes ?? []).map((shape, choice) => new DebrisBatch(gl, shapes[shape], track, choice)),
  );
