// One variation's picture and caption.

const ABSENCES = {
  running: "It is being baked.",
  stopped: "It was stopped, and will go on from its checkpoint.",
  stale: "The scene or its files changed after it was baked.",
  waiting: "It is not baked yet.",
};

function statusBadge({ status, note }) {
  return withProperties(element("span", status), { className: `status ${status}`, title: note });
}

// To the variation's own preview, which has the plots. That file is a plain bake's, so its address says what it is of.
function previewLink({ baked, folder, values, status, note }, axes, text) {
  const link = element("a", text);
  const about = axes.map(({ path }, i) => ["setting", `${path}=${values[i]}`]);
  if (status === "missed") about.push(["missed", note]);
  const href = `${encodeURIComponent(folder)}/bake.html#${addressText(about)}`;
  return baked ? withProperties(link, { href, title: folder }) : link;
}

class Tile {
  #shot = null;
  inSight = false;

  constructor(variation, axes) {
    this.variation = variation;
    this.data = byId(`bake-${variation.index}`)?.content;
    this.canvas =
      this.data && withProperties(element("canvas"), { tabIndex: 0, ariaLabel: `Variation ${variation.index}` });
    const values = axes.map(({ label, path }, i) =>
      withProperties(element("span", `${label} `, element("b", variation.values[i])), {
        title: `${path}=${variation.values[i]}`,
      }),
    );
    const caption = element("figcaption", previewLink(variation, axes, `#${variation.index}`), ...values);
    this.figure = element("figure", this.canvas ?? this.#absence(axes), caption, statusBadge(variation));
  }

  // It is unpacked only once it is needed.
  get shot() {
    return (this.#shot ??= new Shot(this.data));
  }

  #absence(axes) {
    const { baked, status, note } = this.variation;
    const words = baked
      ? previewLink(this.variation, axes, "Too large for this page. Open it alone.")
      : ABSENCES[status];
    return withProperties(element("p", words ?? note), { className: "absence" });
  }

  // Browsers allow few WebGL contexts, so one renderer draws every tile, and each keeps a copy.
  // Returns the paints that it used.
  draw(renderer, view) {
    const { shot, canvas } = this;
    const paints = renderer.draw(view);
    const { width, height } = renderer.canvas;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d");
    pen.drawImage(renderer.canvas, 0, 0);
    pen.font = `${11 * Math.min(devicePixelRatio, 2)}px sans-serif`;
    pen.fillStyle = TIMELINE_COLOURS.quiet;
    pen.fillText(shot.omissions, 8, height - 8, width - 16);
    canvas.dataset.frame = frameText(shot.frameOf(view.sample));
    return paints;
  }
}
