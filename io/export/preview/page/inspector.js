// The summary of a shot, the card of the selected object, and the list of warnings.

function showSummary(shot) {
  const deformables = shot.tracks.filter((track) => track.isDeformable).length;
  const liquids = shot.tracks.filter(({ kind }) => kind === "liquid").length;
  const census = [
    [shot.bodies.length, "body", "bodies"],
    [deformables, "deformable", "deformables"],
    [shot.tracks.length - deformables - liquids, "set of particles", "sets of particles"],
    [liquids, "liquid", "liquids"],
  ];
  const parts = [
    ...census.filter(([count]) => count > 0).map((entry) => counted(...entry)),
    `frames ${shot.first_frame} to ${shot.last_frame}`,
    `${rounded(shot.fps, 5)} fps`,
  ];
  if (shot.time_scale !== 1) parts.push(`time scale ${shot.time_scale}`);
  if (shot.omissions) parts.push(`to keep this page small, ${shot.omissions}`);
  byId("summary").textContent = parts.join(" · ");
}

const numbers = (values, places) => values.map((value) => Number(value.toFixed(places))).join(", ");

function trackFacts(track, { count, wholeCount, asleep, pinForce, temperatures }) {
  const { isDeformable, kind, form } = track;
  const hottest = temperatures?.reduce((most, value) => Math.max(most, value), 0);
  const whole = wholeCount.toLocaleString("en");
  return {
    State: isDeformable ? `${kind.replace("_", " ")}, ${asleep ? "asleep" : "awake"}` : kind,
    Material: track.shot.materials[track.material].name,
    [isDeformable ? "Points" : form === "surface" ? "Vertices" : "Particles"]:
      count < wholeCount ? `${whole}, with ${count.toLocaleString("en")} shown` : whole,
    "Split by tears": count > track.points ? counted(count - track.points, "point", "points") : "",
    "Force on pins": norm(pinForce) > 0 ? `${numbers(pinForce, 3)} N` : "",
    Hottest: hottest > 0 ? `${rounded(hottest)} K` : "",
  };
}

function bodyFacts(shot, body, state) {
  const activity = !state.present ? "absent" : body.mass === 0 ? "" : state.asleep ? "asleep" : "awake";
  return {
    State: [body.type, activity].filter(Boolean).join(", "),
    Material: shot.materials[body.material].name,
    Mass: body.mass > 0 ? `${rounded(body.mass)} kg` : "",
    Position: `${numbers(state.position, 4)} ${shot.units}`,
    "Rotation xyzw": numbers(state.rotation, 3),
    Velocity: `${numbers(state.velocity, 3)} ${shot.units}/s`,
    Speed: `${numbers([norm(state.velocity)], 3)} ${shot.units}/s`,
    Spin: `${numbers(state.angularVelocity, 2)} rad/s`,
  };
}

function forceFacts({ shot, sample, selected }) {
  const marks = shot.forces.at(Math.floor(sample));
  const [contacts, joints, bonds] = ["contacts", "joints", "bonds"].map((kind) =>
    marks[kind].filter((mark) => touches(mark, selected)),
  );
  // Marks are in rising order.
  const worst = (own, text) => {
    if (own.length === 0) return "";
    const { a, b, amount } = own.at(-1);
    return `${own.length}, at most ${text(amount)}, with ${shot.bodies[a === selected ? b : a]?.name ?? "the world"}`;
  };
  const newtons = (force) => withPrefix(force, "N");
  const net = contacts.reduce((sum, { b, vector }) => add(sum, scale(vector, b === selected ? 1 : -1)), [0, 0, 0]);
  return {
    Contacts: worst(contacts, newtons),
    "Their sum": contacts.length > 0 ? `${numbers(net, norm(net) < 100 ? 2 : 0)} N` : "",
    Joints: worst(joints, newtons),
    Bonds: worst(bonds, (load) => `${rounded(100 * load, 2)}% loaded`),
  };
}

// `more` are facts that only the page knows.
function showSelection(view, more = {}) {
  const { shot, states, selected, sample } = view;
  const object = shot.objects[selected];
  byId("inspector").hidden = !object;
  if (!object) return;
  const facts =
    object instanceof Track
      ? trackFacts(object, object.stateAt(sample))
      : { ...bodyFacts(shot, object, states[selected]), ...forceFacts(view) };
  showSection("inspector", object.name, Object.entries({ ...more, ...facts }));
}

class WarningList {
  #warnings = null;

  constructor(visit) {
    this.visit = visit;
  }

  show(warnings, chosen) {
    const [count, list] = [byId("warning-count"), byId("warnings")];
    if (warnings !== this.#warnings) {
      this.#warnings = warnings;
      count.hidden = warnings.length === 0;
      count.textContent = `▲ ${counted(warnings.length, "warning", "warnings")}`;
      const rows = warnings.map(({ frame, message }) => element("button", element("b", frameText(frame)), message));
      rows.forEach((row, i) => on(row, "click", () => this.visit(i)));
      list.replaceChildren(...rows);
    }
    list.hidden ||= count.hidden;
    count.ariaExpanded = !list.hidden;
    if (chosen === this.chosen) return;
    this.chosen = chosen;
    [...list.children].forEach((row, i) => (row.ariaCurrent = i === chosen));
    list.children[chosen]?.scrollIntoView({ block: "nearest" });
  }
}
