// The path that a body has taken so far. Among more than a few bodies, paths would only be clutter.

const MOST_TRAILS = 4;

class Trail {
  constructor(gl, shot, id) {
    const states = Array.from({ length: shot.lastSample + 1 }, (_, sample) => shot.statesAt(sample)[id]);
    const centres = states.map((state) => centreOf(shot.bodies[id], state));
    Object.assign(this, { gl, id, origin: centres[0], first: states.findIndex(({ present }) => present) });
    this.vertexArray = gl.createVertexArray();
    gl.bindVertexArray(this.vertexArray);
    makeBuffer(gl, gl.ARRAY_BUFFER, Float32Array.from(centres.flatMap((centre) => subtract(centre, this.origin))));
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
  }

  // As a single instance for BODY_VERTEX.
  draw(view) {
    const { gl, id } = this;
    const { target, distance } = view.camera;
    if (!view.states[id].present) return;
    gl.bindVertexArray(this.vertexArray);
    gl.vertexAttrib4f(2, ...scale(subtract(this.origin, target), 1 / distance), 1 / distance);
    gl.vertexAttrib4f(3, 0, 0, 0, 1);
    gl.vertexAttrib4f(4, ...mix(bodyColour(view, id, view.states[id]), [1, 1, 1], 0.35), 0.7);
    gl.drawArrays(gl.LINE_STRIP, this.first, Math.floor(view.sample) + 1 - this.first);
  }
}

function makeTrails(gl, shot) {
  const dynamic = shot.bodies.flatMap(({ mass }, id) => (mass > 0 ? [id] : []));
  const quick = shot.bodies.length * shot.lastSample < 200000; // a trail needs the whole shot unpacked
  return dynamic.length <= MOST_TRAILS && quick ? dynamic.map((id) => new Trail(gl, shot, id)) : [];
}
