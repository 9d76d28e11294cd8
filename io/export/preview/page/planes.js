// Planes, which have no end. Floors are solid and walls are seen through; with no floor there is a bare grid.

const [FLOOR, WALL, BARE_GRID] = [1, 0.12, 0]; // the kinds of plane, by their opacity

function planesOf({ shot, states, geometry, action, camera }) {
  const planes = shot.bodies.flatMap((body, id) =>
    ((states[id].present && shot.meshes[body[geometry]]?.planes) || []).map((plane) => {
      const normal = normalize(rotate(states[id].rotation, plane.normal));
      const point = add(states[id].position, rotate(states[id].rotation, plane.point));
      return { id, point, normal, kind: dot(normal, shot.upward) > 0.5 ? FLOOR : WALL };
    }),
  );
  if (planes.some(({ kind }) => kind === FLOOR)) return planes;
  const height = Math.min(0, dot(action.low, shot.upward)) - 2e-3 * camera.distance;
  return [...planes, { id: -1, point: scale(shot.upward, height), normal: shot.upward, kind: BARE_GRID }];
}

// Each is drawn as a square about the camera's target, which fades towards its edge.
class Planes {
  #squares = [];

  constructor(stage) {
    this.stage = stage;
  }

  #addSquare() {
    const { materials } = this.stage;
    const grid = { value: new THREE.Vector4() };
    const material = materials.standard({ roughness: 1 }, ["PAINTED", "PLANE"], { grid });
    const square = { grid, material, geometry: squareGeometry() };
    const materialFor = (pass) => {
      if (pass === "picture") return material;
      return pass === "identity" && !material.transparent ? materials.unlit(pass, THREE.FrontSide) : null;
    };
    this.stage.add(this, new THREE.Mesh(square.geometry), materialFor).receiveShadow = true;
    return square;
  }

  update(view) {
    const planes = planesOf(view);
    while (this.#squares.length < planes.length) this.#squares.push(this.#addSquare());
    this.#squares.forEach((square, i) =>
      setRows(square.geometry, planes[i] ? [this.#place(view, square, planes[i])] : []),
    );
  }

  // Returns its row.
  #place(view, { grid, material }, { id, point, normal, kind }) {
    const { poses } = this.stage;
    const { target, distance } = view.camera;
    const axes = axesAbout(normal, view.shot.upward);
    const fromPoint = subtract(target, point);
    const height = dot(fromPoint, normal);
    const reaches = { [FLOOR]: 5 * distance + 12 * Math.abs(height), [WALL]: 0.8 * diagonal(view.action) };
    const reach = reaches[kind] ?? 1.5 * distance;
    const decade = Math.log10(distance / 25);
    const cell = 10 ** Math.floor(decade);
    const [across, along] = axes.map((axis) => (dot(fromPoint, axis) % (100 * cell)) / reach);
    grid.value.set(across, along, cell / reach, decade - Math.floor(decade));
    Object.assign(material, { opacity: kind, transparent: kind !== FLOOR, depthWrite: kind === FLOOR });

    const basis = new THREE.Matrix4().makeBasis(...axes.map((axis) => new THREE.Vector3(...axis)));
    const rotation = new THREE.Quaternion().setFromRotationMatrix(basis).toArray();
    const row = poses.take(1);
    poses.place(row, view.camera, subtract(target, scale(normal, height)), reach, rotation);
    // A silhouette would cover the whole picture, so a plane that is marked is only tinted.
    const own = planeColour(view, id);
    poses.paint(row, view, id, mix(own, MARK_PAINTS[view.markOf(id)]?.colour ?? own, 0.2));
    return row;
  }
}
