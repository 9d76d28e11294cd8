// Draws contacts, joints and glue over the picture. Those of a selected body stand out from the rest.

const OVERLAY_KINDS = { contacts: ["contacts", "impacts"], joints: ["joints"], glue: ["bonds", "breaks"] };
const FORCE_COLOURS = [
  [0.2, 0.6, 0.7],
  [0.35, 0.95, 0.85],
  [1, 1, 1],
];
const JOINT_COLOURS = [
  [0.55, 0.45, 1],
  [0.85, 0.65, 1],
  [1, 0.95, 1],
];
const LOAD_COLOURS = [
  [0.2, 0.42, 1],
  [0.2, 0.85, 0.5],
  [1, 0.9, 0.2],
  [1, 0.5, 0.1],
  [1, 0.1, 0.1],
];
const IMPACT_PAINT = { name: "impact since the last frame", colour: [1, 0.85, 0.2] };
const BREAK_PAINT = { name: "just broken", colour: [1, 0.3, 0.95] };
const BREAK_FRAMES = 4; // for which a break still shows, since most last less than one
const [SHORTEST_ARROW, LONGEST_ARROW] = [6, 60]; // pixels

const touches = ({ a, b }, id) => id >= 0 && (a === id || b === id);
const forceScaleOf = ({ shot, forceScale }) => forceScale ?? shot.forces.greatest;

class Overlays extends Strokes {
  constructor(stage) {
    super(stage, false);
  }

  trace(view) {
    if (!view.shot.forces.areRecorded) return;
    for (const overlay of view.overlays) {
      const counts = OVERLAY_KINDS[overlay].map((kind) => this[kind](view));
      if (!counts.some(Boolean)) this.stage.legend.add({ name: `no ${overlay} in this frame` });
    }
  }

  // Calls draw(mark, point, opacity) for each of a kind, and returns how many there are.
  #each(view, kind, paint, draw, sample = Math.floor(view.sample)) {
    const marks = view.shot.forces.at(sample)[kind];
    const isFocused = view.shot.bodies[view.selected]?.mass > 0;
    for (const mark of marks) {
      draw(mark, add(view.states[mark.a].position, mark.arm), !isFocused || touches(mark, view.selected) ? 1 : 0.22);
    }
    if (marks.length > 0) this.stage.legend.add(paint);
    return marks.length;
  }

  // A force acts both ways. It is drawn as on the selected body, or else on the one that can move, or else upwards.
  #arrow({ shot, selected, pixelSize }, mark, point, share, colour, opacity) {
    const [aMoves, bMoves] = [mark.a, mark.b].map((id) => shot.bodies[id]?.mass > 0);
    const byMotion = aMoves === bMoves ? dot(mark.vector, shot.upward) >= 0 : bMoves;
    const isOnB = touches(mark, selected) ? mark.b === selected : byMotion;
    const pixels = SHORTEST_ARROW + (LONGEST_ARROW - SHORTEST_ARROW) * Math.sqrt(Math.min(share, 1));
    const length = ((isOnB ? 1 : -1) * pixels * pixelSize) / (mark.amount || 1);
    this.line(point, add(point, scale(mark.vector, length)), colour, opacity, 1.8 + Math.min(share, 1), 0.3);
  }

  contacts(view) {
    const top = forceScaleOf(view).contacts;
    const paint = { name: `contact, 0 to ${withPrefix(top, "N")} or more`, ramp: FORCE_COLOURS };
    return this.#each(view, "contacts", paint, (mark, point, opacity) =>
      this.#arrow(view, mark, point, mark.amount / top, rampColour(FORCE_COLOURS, mark.amount / top), opacity),
    );
  }

  impacts(view) {
    const top = forceScaleOf(view).impacts;
    return this.#each(view, "impacts", IMPACT_PAINT, (mark, point, opacity) =>
      this.#arrow(view, mark, point, mark.amount / top, IMPACT_PAINT.colour, opacity),
    );
  }

  joints(view) {
    const top = forceScaleOf(view).joints;
    const paint = { name: `joint, 0 to ${withPrefix(top, "N")} or more`, ramp: JOINT_COLOURS };
    return this.#each(view, "joints", paint, (mark, point, opacity) => {
      const colour = rampColour(JOINT_COLOURS, mark.amount / top);
      const other = add(point, mark.vector);
      this.#tie(view, mark.a, point, 1, colour, 0.6 * opacity, 0.7);
      this.#tie(view, mark.b, other, 1, colour, 0.6 * opacity, 0.7);
      this.line(point, other, colour, opacity, 1.2);
      for (const anchor of [point, other]) this.dot(anchor, colour, opacity, 3.5);
    });
  }

  // From a point, some of the way to the centre of a body that can move.
  #tie({ shot, states }, id, point, share, colour, opacity, radius) {
    const body = shot.bodies[id];
    if (body?.mass > 0) this.line(point, mix(point, centreOf(body, states[id]), share), colour, opacity, radius);
  }

  bonds(view) {
    const paint = { name: "glue, 0 to 100% of its strength", ramp: LOAD_COLOURS };
    return this.#each(view, "bonds", paint, ({ a, b, amount }, point, opacity) => {
      const radius = 0.8 + 2 * Math.min(amount, 1);
      for (const id of [a, b]) this.#tie(view, id, point, 0.8, rampColour(LOAD_COLOURS, amount), opacity, radius);
    });
  }

  breaks(view) {
    const span = BREAK_FRAMES * view.shot.samples_per_frame;
    let count = 0;
    for (let age = Math.min(span - 1, Math.floor(view.sample)); age >= 0; --age) {
      const draw = (_, point, opacity) => this.dot(point, BREAK_PAINT.colour, opacity * (1 - age / span), 2.2);
      count += this.#each(view, "breaks", BREAK_PAINT, draw, Math.floor(view.sample) - age);
    }
    return count;
  }
}
