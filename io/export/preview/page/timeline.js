// The ruler of frames, the plots of the bake's measures, and the marks of its warnings.

const RULER_HEIGHT = 24;
const LABEL_WIDTH = 158;
const TIMELINE_COLOURS = {
  text: "#e9ebef",
  quiet: "#a0a8b6",
  lane: "#ffffff0a",
  playhead: "#ff9d52",
  warning: "#ffd25e",
};

// 1, 2 or 5 times a power of ten, and at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((digit) => digit * power).find((step) => step >= least);
}

function withPrefix(value, unit) {
  const prefixes = ["n", "µ", "m", "", "k", "M", "G"];
  if (!(Math.abs(value) >= 1e-9)) return `0 ${unit}`;
  const thousands = clamp(Math.floor(Math.log10(Math.abs(value)) / 3), -3, 3);
  return `${rounded(value / 1000 ** thousands, 3)} ${prefixes[thousands + 3]}${unit}`;
}

class Timeline {
  constructor(canvas, shot) {
    Object.assign(this, { canvas, shot, pen: canvas.getContext("2d") });
    const metres = shot.metres_per_unit;
    // A plot spans at least `least`, so that rounding noise stays flat.
    this.lanes = [
      { name: "Energy", colour: "#ffb070", values: shot.energy, least: 1e-9, text: (value) => withPrefix(value, "J") },
      {
        name: "Overlap",
        colour: "#f0809a",
        values: shot.overlap,
        least: 1e-5 / metres,
        text: (value) => withPrefix(value * metres, "m"),
      },
      { name: "Awake", colour: "#6cc5d8", values: shot.awake, least: 1, text: (value) => value.toLocaleString("en") },
    ];
    for (const lane of this.lanes) {
      lane.low = lane.values.reduce((low, value) => Math.min(low, value), 0);
      lane.high = lane.values.reduce((high, value) => Math.max(high, value), lane.low + lane.least);
    }
  }

  sampleAt(x) {
    return clamp((x - LABEL_WIDTH) / this.#plotWidth, 0, 1) * this.shot.lastSample;
  }

  // The warnings whose marks are under the pointer.
  warningsAt(x) {
    return this.shot.warnings.filter(({ frame }) => Math.abs(this.#xOf(this.shot.sampleOf(frame)) - x) < 6);
  }

  draw(sample) {
    const { canvas, pen } = this;
    const { clientWidth, clientHeight } = canvas;
    canvas.width = clientWidth * devicePixelRatio;
    canvas.height = clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11.5px ${getComputedStyle(canvas).fontFamily}`;
    pen.textBaseline = "middle";
    this.#drawRuler();
    const height = (clientHeight - RULER_HEIGHT) / this.lanes.length;
    this.lanes.forEach((lane, i) => this.#drawLane(lane, RULER_HEIGHT + i * height, height - 3, Math.floor(sample)));
    const warned = new Set(this.shot.warnings.map(({ frame }) => Math.round(this.#xOf(this.shot.sampleOf(frame)))));
    for (const x of warned) this.#drawMark(x, TIMELINE_COLOURS.warning, -1, 0.3);
    this.#drawMark(this.#xOf(sample), TIMELINE_COLOURS.playhead, 1, 1);
  }

  get #plotWidth() {
    return Math.max(1, this.canvas.clientWidth - LABEL_WIDTH - 16);
  }

  #xOf(sample) {
    return LABEL_WIDTH + (this.#plotWidth * sample) / Math.max(1, this.shot.lastSample);
  }

  #write(text, x, y, colour, textAlign) {
    Object.assign(this.pen, { fillStyle: colour, textAlign }).fillText(text, x, y);
  }

  #drawRuler() {
    const { first_frame: first, last_frame: last } = this.shot;
    const step = roundStep(Math.max(1, ((last - first) * 64) / this.#plotWidth));
    for (let frame = Math.ceil(first / step) * step; frame <= last; frame += step) {
      const x = this.#xOf(this.shot.sampleOf(frame));
      this.#write(frame, x, 7, TIMELINE_COLOURS.quiet, "center");
      this.pen.fillRect(Math.round(x), RULER_HEIGHT - 7, 1, 4);
    }
  }

  #drawLane({ name, colour, values, low, high, text }, top, height, sample) {
    const { pen } = this;
    this.#write(name, 0, top + height / 2, colour, "left");
    this.#write(text(values[sample]), LABEL_WIDTH - 14, top + height / 2, TIMELINE_COLOURS.text, "right");
    pen.fillStyle = TIMELINE_COLOURS.lane;
    pen.fillRect(LABEL_WIDTH, top, this.#plotWidth, height);
    pen.beginPath();
    values.forEach((value, i) =>
      pen.lineTo(this.#xOf(i), top + height - 1 - ((height - 3) * (value - low)) / (high - low)),
    );
    Object.assign(pen, { strokeStyle: colour, fillStyle: `${colour}24`, lineWidth: 1.3, lineJoin: "round" }).stroke();
    pen.lineTo(this.#xOf(values.length - 1), top + height);
    pen.lineTo(LABEL_WIDTH, top + height);
    pen.fill();
  }

  // A triangle on the ruler that points down (1) or up (-1), with a line through the plots.
  #drawMark(x, colour, pointing, lineOpacity) {
    const { pen } = this;
    const middle = RULER_HEIGHT - 5;
    pen.fillStyle = colour;
    pen.beginPath();
    for (const [across, down] of [
      [-5, -4],
      [5, -4],
      [0, 4],
    ])
      pen.lineTo(x + across, middle + down * pointing);
    pen.fill();
    pen.globalAlpha = lineOpacity;
    pen.fillRect(x - 0.75, middle, 1.5, this.canvas.clientHeight - middle - 3);
    pen.globalAlpha = 1;
  }
}
