// The colours of what is drawn, in sRGB. A paint is a colour with its entry in the legend, so the two cannot differ.

const BACKDROP_COLOUR = [0.155, 0.175, 0.215];
const GROUND_COLOUR = [0.3, 0.33, 0.385];
const SPEED_COLOURS = [
  [0.27, 0.31, 0.62],
  [0.62, 0.3, 0.62],
  [0.91, 0.39, 0.42],
  [0.99, 0.65, 0.28],
  [0.99, 0.95, 0.6],
];
const PLAIN_COLOURS = { liquid: [0.2, 0.55, 0.85], fire: [0.68, 0.68, 0.7] }; // for a material with none; fire's smoke

const STATIC_PAINT = { name: "static", colour: [0.5, 0.53, 0.59] };
const UNMEASURED_PAINT = { name: "liquid, speed not shown", colour: [0.55, 0.68, 0.7] };
const SLEEP_PAINTS = {
  awake: { name: "awake", colour: [1, 0.6, 0.28] },
  asleep: { name: "asleep", colour: [0.36, 0.53, 0.8] },
  keyframed: { name: "keyframed", colour: [0.55, 0.8, 0.55] },
};

// Of objects that show through all else, by their mark. 0 is none.
const [SELECTED, WARNED, GHOST] = [1, 2, 3];
const MARK_PAINTS = {
  [SELECTED]: { name: "selected", colour: [1, 0.97, 0.85] },
  [WARNED]: { name: "in the warning", colour: [1, 0.25, 0.55] },
  [GHOST]: { name: "the golden", colour: [0.3, 0.9, 1] },
};

function rampColour(colours, share) {
  const along = clamp(share, 0, 1) * (colours.length - 1);
  const below = Math.min(Math.floor(along), colours.length - 2);
  return mix(colours[below], colours[below + 1], along - below);
}

const toLinear = (colour) => colour.map((value) => value ** 2.2);
const toScreen = (colour) => colour.map((value) => value ** (1 / 2.2));
const speedColour = ({ action }, speed) => rampColour(SPEED_COLOURS, speed / action.topSpeed);

const speedScale = ({ shot, action }) => ({
  name: `0 to ${rounded(action.topSpeed)} ${shot.units}/s or more`,
  ramp: SPEED_COLOURS,
});

// A material with no name goes by the first body that has it.
function materialPaint(shot, { material, name }) {
  const own = shot.materials[material];
  return (own.paint ??= { name: own.name || name, colour: own.colour });
}

// Null if the body is coloured by its speed.
function bodyPaint({ shot, colour }, body, state) {
  if (body.type === "static") return colour === "material" && body.coloured ? materialPaint(shot, body) : STATIC_PAINT;
  if (colour === "sleep") return SLEEP_PAINTS[state.asleep ? "asleep" : body.mass > 0 ? "awake" : "keyframed"];
  return colour === "speed" ? null : materialPaint(shot, body);
}

function bodyColour(view, id) {
  const [body, state] = [view.shot.bodies[id], view.states[id]];
  const paint = bodyPaint(view, body, state);
  if (!paint) return speedColour(view, norm(state.velocity));
  if (view.colour !== "material" || body.type === "static") return paint.colour;
  return scale(paint.colour, 0.9 + 0.14 * ((id * 0.618034) % 1)); // a little variety tells neighbours apart
}

// Null if its points are coloured by their speeds.
function trackPaint({ shot, colour }, track, state) {
  if (colour === "sleep") return SLEEP_PAINTS[state.asleep ? "asleep" : "awake"];
  if (colour === "speed") return track.form === "surface" ? UNMEASURED_PAINT : null;
  return (track.paint ??= {
    name: track.name,
    colour: (!track.coloured && PLAIN_COLOURS[track.kind]) || shot.materials[track.material].colour,
  });
}

// Of a mesh's own material, which shows only when the colouring is by material.
function lookPaint(shot, index) {
  const look = shot.looks[index];
  const image = shot.images[look.maps.colour?.image];
  return (look.paint ??= { name: look.name || "unnamed", colour: toScreen(look.colour), image });
}

// A floor fills the picture, so its own colour is toned down.
function planeColour({ shot, colour }, id) {
  const body = shot.bodies[id];
  if (colour !== "material" || !body?.coloured) return GROUND_COLOUR;
  const own = shot.materials[body.material].colour;
  return mix(GROUND_COLOUR, scale(own, Math.min(1, 0.4 / Math.max(...own))), 0.45);
}
