// Finds where the action is, so that the first view shows it.

function quantile(values, share) {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.round(share * (sorted.length - 1))];
}

function bodyBounds(shape, { position, rotation }) {
  const middle = add(position, rotate(rotation, shape.middle));
  const edges = shape.halfSize.map((half, axis) =>
    rotate(
      rotation,
      [0, 1, 2].map((i) => (i === axis ? half : 0)),
    ),
  );
  const half = edges.map((edge) => edge.map(Math.abs)).reduce(add);
  return { low: subtract(middle, half), high: add(middle, half) };
}

const diagonal = ({ low, high }) => norm(subtract(high, low));

// Bounds that leave out a share of the boxes on each side, by their weights.
function boundsOfMost(boxes, outliers, weightOf = () => 1) {
  const weights = boxes.map(weightOf);
  const spare = outliers * weights.reduce((sum, weight) => sum + weight);
  const side = (name, outward) =>
    [0, 1, 2].map((axis) => {
      const ends = boxes.map((box, i) => [box[name][axis], weights[i]]).sort(([a], [b]) => outward * (b - a));
      let passed = 0;
      return ends.find(([, weight]) => (passed += weight) >= spare)[0];
    });
  return { low: side("low", -1), high: side("high", 1) };
}

// Of a body or a track in a view, or null if it has no size.
function objectBounds({ shot, states, sample, geometry }, id) {
  const object = shot.objects[id];
  if (object instanceof Track) return object.boundsAt(sample);
  const shape = [object[geometry], object.collision].map((i) => shot.meshes[i]).find((mesh) => mesh && !mesh.isEmpty);
  return shape ? bodyBounds(shape, states[id]) : null;
}

// The bounds of the action, and a speed that few bodies exceed.
function measureAction(shot) {
  const looks = clamp(Math.floor(20000 / (shot.bodies.length + 1)), 3, 60);
  const moving = [];
  const scenery = [];
  const speeds = [1e-2 / shot.metres_per_unit];
  for (let look = 0; look <= looks; ++look) {
    shot.statesAt(Math.round((shot.lastSample * look) / looks)).forEach((state, id) => {
      const body = shot.bodies[id];
      const shape = shot.meshes[body.display ?? body.collision]; // a character's skin stands for some
      if (!state.present || shape.isEmpty) return;
      if (body.type !== "static") moving.push(bodyBounds(shape, state));
      else if (look === 0) scenery.push(bodyBounds(shape, state));
      if (norm(state.velocity) > speeds[0]) speeds.push(norm(state.velocity));
    });
  }
  const metre = 1 / shot.metres_per_unit;
  let bounds = { low: [-metre, -metre, -metre], high: [metre, metre, metre] };
  const actions = shot.tracks.flatMap(({ action }) => (action && diagonal(action) > 0 ? [action] : []));
  // In a crowd a few bodies and many chips fly far, and a floor may be far larger than all that happens on it.
  const area = (box) => diagonal(box) ** 2;
  if (moving.length > 0) actions.push(boundsOfMost(moving, shot.bodies.length > 20 ? 0.03 : 0, area));
  if (actions.length > 0) {
    const action = boundsOfMost(actions, 0);
    const near = scenery.filter((box) => diagonal(boundsOfMost([action, box], 0)) < 2 * diagonal(action));
    bounds = boundsOfMost([action, ...near], 0);
  } else if (scenery.length > 0) {
    bounds = boundsOfMost(scenery, 0);
  }
  const topSpeed = shot.tracks.reduce((top, track) => Math.max(top, track.top_speed), quantile(speeds, 0.95));
  return { ...bounds, topSpeed: Number(topSpeed.toPrecision(2)) };
}
