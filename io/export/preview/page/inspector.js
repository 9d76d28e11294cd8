// The page's words. Names come from the scene, so they are only ever set as text.

const byId = (id) => document.getElementById(id);
const frameText = (frame) => String(Number(frame.toFixed(3)));
const timeText = (shot, frame) => `${((frame - shot.start_frame) / shot.fps).toFixed(2)} s`;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function showSummary(shot) {
  const parts = [
    counted(shot.bodies.length, "body", "bodies"),
    `frames ${shot.first_frame} to ${shot.last_frame}`,
    `${rounded(shot.fps, 5)} fps`,
  ];
  if (shot.time_scale !== 1) parts.push(`time scale ${shot.time_scale}`);
  byId("summary").textContent = parts.join(" · ");
}

function legendEntries({ shot, colour, action }) {
  const MOST = 8;
  if (colour === "sleep") return Object.entries(SLEEP_COLOURS);
  if (colour === "speed")
    return [0, 0.5, 1].map((share) => [`${rounded(share * action.topSpeed)} ${shot.units}/s`, speedColour(share)]);
  const used = new Set(
    shot.bodies.filter((body) => body.type !== "static").map((body) => shot.materials[body.material]),
  );
  return used.size > MOST
    ? []
    : [...used].filter(({ name }) => name).map((material) => [material.name, material.colour]);
}

function showLegend(view) {
  const items = legendEntries(view).map(([name, colour]) => {
    const swatch = element("i");
    swatch.style.background = `rgb(${scale(colour, 255)})`;
    return element("li", swatch, name);
  });
  byId("legend").replaceChildren(...items);
}

function bodyFacts(shot, body, state) {
  const numbers = (values, places) => values.map((value) => Number(value.toFixed(places))).join(", ");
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

function showSelection({ shot, states, selected }) {
  const card = byId("inspector");
  card.hidden = selected < 0;
  if (card.hidden) return;
  const facts = Object.entries(bodyFacts(shot, shot.bodies[selected], states[selected])).filter(([, text]) => text);
  card.querySelector("h2").textContent = shot.bodies[selected].name;
  card
    .querySelector("dl")
    .replaceChildren(...facts.flatMap(([name, text]) => [element("dt", name), element("dd", text)]));
}

function showWarnings(warnings, visit) {
  const count = byId("warning-count");
  const list = byId("warnings");
  count.hidden = warnings.length === 0;
  count.textContent = `▲ ${counted(warnings.length, "warning", "warnings")}`;
  count.onclick = () => (list.hidden = !list.hidden);
  for (const warning of warnings) {
    const row = element("button", element("b", frameText(warning.frame)), warning.message);
    row.onclick = () => visit(warning);
    list.append(row);
  }
}

function showClock({ shot, sample, playing }) {
  const frame = shot.frameOf(Math.floor(sample));
  byId("frame").textContent = frameText(playing ? Math.floor(frame) : shot.frameOf(sample));
  byId("time").textContent = timeText(shot, frame);
  byId("play").ariaPressed = playing;
  Object.assign(byId("timeline"), {
    ariaValueMin: shot.first_frame,
    ariaValueMax: shot.last_frame,
    ariaValueNow: frame,
  });
}
