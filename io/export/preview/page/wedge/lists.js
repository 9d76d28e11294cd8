// The wedge's summary, its table, and the buttons that narrow both it and the tiles.

const MOST_FILTER_VALUES = 24;

function showWedgeSummary({ scene, variations }) {
  const tally = new Map();
  for (const { status } of variations) tally.set(status, (tally.get(status) ?? 0) + 1);
  const counts = [...tally].map(([status, count]) => `${count} ${status}`).join(", ");
  byId("summary").textContent = [scene, counted(variations.length, "variation", "variations"), counts].join(" · ");
  document.title = `${scene} · kiln wedge`;
}

// Each has a `value` to sort by, which is undefined where there is nothing to show.
function tableColumns({ axes, variations }) {
  const outcomes = {
    name: "Outcomes met",
    value: (v) => v.outcomes_met,
    show: (v) => `${v.outcomes_met} of ${v.outcomes}`,
  };
  return [
    { name: "Index", value: (v) => v.index, show: (v) => previewLink(v, axes, `#${v.index}`) },
    ...axes.map(({ path, values }, i) => ({
      name: path,
      value: (v) => values.indexOf(v.values[i]),
      show: (v) => v.values[i],
    })),
    { name: "Status", value: (v) => v.status, show: statusBadge },
    ...(variations.some((v) => v.outcomes > 0) ? [outcomes] : []),
    { name: "Awake at end", value: (v) => v.awake_at_end },
    {
      name: "Deepest overlap",
      value: (v) => v.deepest_overlap,
      show: (v) => `${v.deepest_overlap > 0 ? v.deepest_overlap.toExponential(1) : 0} ${v.units}`,
    },
    { name: "Warnings", value: (v) => v.warnings },
    { name: "Note", value: (v) => v.note },
  ];
}

// Returns the row of each variation, and the option of the address that holds their order.
function showTable(wedge) {
  const columns = tableColumns(wedge);
  const cell = (variation, { value, show = value }) =>
    element("td", value(variation) === undefined ? "" : show(variation));
  const rows = wedge.variations.map((variation) => element("tr", ...columns.map((column) => cell(variation, column))));
  const body = element("tbody", ...rows);
  const heads = columns.map(({ name }) => element("th", element("button", name)));
  let order = null; // a column's name, after a minus if it descends
  const sort = (text) => {
    const sign = text?.startsWith("-") ? -1 : 1;
    const i = text === null ? 0 : columns.findIndex(({ name }) => name === text.slice(sign < 0 ? 1 : 0));
    if (i < 0) throw new BadOption("the table has no such column");
    order = text;
    for (const head of heads) head.ariaSort = null;
    if (text !== null) heads[i].ariaSort = sign > 0 ? "ascending" : "descending";
    const key = (variation) => columns[i].value(variation) ?? -1;
    const sorted = [...wedge.variations].sort((a, b) => sign * ((key(a) > key(b)) - (key(a) < key(b))));
    body.append(...sorted.map(({ index }) => rows[index]));
  };
  columns.forEach(({ name }, i) => on(heads[i], "click", () => sort(order === name ? `-${name}` : name)));
  byId("table").append(element("thead", element("tr", ...heads)), body);
  return { rows, sort: { read: sort, write: () => order } };
}

// A group with no button pressed lets everything through. `show` is told whether to show each variation. Returns the
// option of the address that holds the choice.
function showFilters({ axes, variations }, show) {
  const groups = [
    ...axes.map((axis, i) => ({ ...axis, of: (variation) => variation.values[i] })),
    { label: "status", values: [...new Set(variations.map(({ status }) => status))], of: ({ status }) => status },
  ]
    .filter(({ values }) => values.length > 1 && values.length <= MOST_FILTER_VALUES)
    .map((group) => ({ ...group, chosen: new Set() }));
  const passes = (variation) => groups.every(({ chosen, of }) => chosen.size === 0 || chosen.has(of(variation)));
  const choices = new Map(); // by "PATH=VALUE"
  const apply = () => {
    for (const { button, chosen, value } of choices.values()) button.ariaPressed = chosen.has(value);
    for (const variation of variations) show(variation, passes(variation));
  };
  for (const { label, path = label, values, chosen } of groups) {
    const buttons = values.map((value) => {
      const button = element("button", value);
      choices.set(`${path}=${value}`, { button, chosen, value });
      on(button, "click", () => {
        if (!chosen.delete(value)) chosen.add(value);
        apply();
      });
      return button;
    });
    const group = element("div", element("span", label), ...buttons);
    byId("filters").append(withProperties(group, { className: "choice", title: path }));
  }
  const read = (texts) => {
    const unknown = texts.find((text) => !choices.has(text));
    if (unknown !== undefined) throw new BadOption("the wedge has no such value");
    for (const [text, { chosen, value }] of choices) chosen[texts.includes(text) ? "add" : "delete"](value);
    apply();
  };
  const write = () => [...choices].filter(([, { chosen, value }]) => chosen.has(value)).map(([text]) => text);
  return { repeats: true, read, write };
}
