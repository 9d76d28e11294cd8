// The page's words. Names come from the scene, so they are only ever set as text.

const byId = (id) => document.getElementById(id);
const frameText = (frame) => String(Number(frame.toFixed(3)));
const timeText = (shot, frame) => `${((frame - shot.start_frame) / shot.fps).toFixed(2)} s`;

// Handlers are never assigned to properties such as `onkeydown`. One of those that returns false cancels the event.
const on = (target, type, handler) => target.addEventListener(type, handler);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const withProperties = (made, properties) => Object.assign(made, properties);

// Fills a section of the panel. Facts are pairs of a name and a text, and those with no text are left out.
function showSection(id, title, facts) {
  const section = withProperties(byId(id), { hidden: false });
  const rows = facts.filter(([, text]) => text).flatMap(([name, text]) => [element("dt", name), element("dd", text)]);
  section.querySelector("h2").textContent = title;
  section.querySelector("dl").replaceChildren(...rows);
}

// Tells of something without getting in the way. With no text, it takes the last note away.
function showNote(text = "") {
  byId("note").textContent = text;
}

function showFailure(reason) {
  Object.assign(byId("status"), { hidden: false, textContent: `The preview cannot be shown: ${reason}` });
}

function showingFailure(work) {
  try {
    return work();
  } catch (error) {
    showFailure(error.message);
    throw error;
  }
}

function showTransport(frame, time, playing) {
  byId("frame").textContent = frameText(frame);
  byId("time").textContent = time;
  byId("play").ariaPressed = playing;
}
