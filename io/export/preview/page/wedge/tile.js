// One variation's picture and caption.

const TILE_ASPECT = 16 / 10;
const ABSENCES = {
  running: "It is being baked.",
  stopped: "It was stopped, and will go on from its checkpoint.",
  stale: "The scene or its files changed after it was baked.",
  waiting: "It is not baked yet.",
};

const withProperties = (made, properties) => Object.assign(made, properties);

function statusBadge({ status, note }) {
  return withProperties(element("span", status), { className: `status ${status}`, title: note });
}

// To the variation's own preview, which has the plots and the warnings.
function previewLink({ baked, folder }, text) {
  const link = element("a", text);
  return baked ? withProperties(link, { href: `${encodeURIComponent(folder)}/bake.html`, title: folder }) : link;
}

class Tile {
  #shot = null;
  inSight = false;

  constructor(variation, axes) {
    this.variation = variation;
    this.data = byId(`bake-${variation.index}`)?.content;
    this.canvas = this.data && element("canvas");
    const values = axes.map(({ label, path }, i) =>
      withProperties(element("span", `${label} `, element("b", variation.values[i])), {
        title: `${path}=${variation.values[i]}`,
      }),
    );
    const caption = element("figcaption", previewLink(variation, `#${variation.index}`), ...values);
    this.figure = element("figure", this.canvas ?? this.#absence(), caption, statusBadge(variation));
  }

  // It is unpacked only once it is needed.
  get shot() {
    return (this.#shot ??= new Shot(this.data));
  }

  #absence() {
    const { baked, status, note } = this.variation;
    const words = baked ? previewLink(this.variation, "Too large for this page. Open it alone.") : ABSENCES[status];
    return withProperties(element("p", words ?? note), { className: "absence" });
  }

  // Browsers allow few WebGL contexts, so one renderer draws every tile, and each keeps a copy.
  draw({ renderer, camera, action, colour, geometry, seconds, selectedName }) {
    const { shot, canvas } = this;
    const sample = shot.sampleOf(Number((shot.start_frame + seconds * shot.fps).toFixed(6)));
    const selected = shot.objects.findIndex(({ name }) => name === selectedName);
    renderer.draw({ shot, camera, action, colour, geometry, sample, selected, states: shot.statesAt(sample) });
    const { width, height } = renderer.canvas;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d");
    pen.drawImage(renderer.canvas, 0, 0);
    pen.font = `${11 * Math.min(devicePixelRatio, 2)}px sans-serif`;
    pen.fillStyle = TIMELINE_COLOURS.quiet;
    pen.fillText(shot.omissions, 8, height - 8, width - 16);
    canvas.dataset.frame = frameText(shot.frameOf(sample));
  }
}
