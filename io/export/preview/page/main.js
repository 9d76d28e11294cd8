// Starts the player.

function showFailedTest({ test, findings }, hasGolden) {
  document.title = `${test} failed · kiln`;
  showSection("about", `${test} failed`, []);
  const lines = hasGolden ? findings : [...findings, "only the new bake is shown: no cache is stored as the golden"];
  byId("findings").append(...lines.map((line) => element("li", line)));
}

// A wedge's page links to a variation with its settings, and with the outcomes that it missed.
function variationOptions() {
  const about = { settings: [], missed: null };
  const show = () => {
    byId("variation").hidden = about.settings.length === 0 && !about.missed;
    if (byId("variation").hidden) return;
    const facts = about.settings.map((setting) => setting.split(/=(.*)/s));
    showSection("variation", "Variation", facts);
    byId("missed").textContent = about.missed ?? "";
  };
  const option = (key, repeats) => ({
    repeats,
    read: (given) => show((about[key] = given)),
    write: () => about[key],
  });
  return { setting: option("settings", true), missed: option("missed", false) };
}

function start(baked, golden) {
  const viewer = new Viewer(baked, golden);
  const sheet = {};
  viewer.address = new Address({
    ...(golden && { bakes: choiceOption(viewer, "bakes") }),
    ...viewOptions(viewer),
    ...variationOptions(),
    ...sheetOptions(baked, sheet),
  });
  if (viewer.address.read() && sheet.frames) {
    on(window, "hashchange", () => location.reload());
    showSheet(viewer, sheet);
    return;
  }
  viewer.address.follow((isSound) => isSound && sheet.frames && location.reload());
  const failure = readJson(document, "failure");
  if (failure) showFailedTest(failure, golden !== null);
  showSummary(baked);
  bindControls(viewer);
  bindView(viewer, byId("view"), (across, down) => viewer.pick(across, down));
  bindTimeline(viewer);
  new ResizeObserver(() => showingFailure(() => viewer.fit())).observe(byId("view"));
  byId("status").hidden = true;
}

// The textures are ready once the page has loaded.
const shots = showingFailure(() => [new Shot(), byId("golden") && new Shot(byId("golden").content)]);
on(window, "load", () => showingFailure(() => start(...shots)));
