// A contact sheet: several frames in one picture, which takes the page's place.

const SHEET_ASPECT = 16 / 10;
const SHEET_GAP = 4;

function evenFrames(shot, count) {
  const frames = Array.from({ length: count }, (_, i) => Math.round(shot.frameOf((shot.lastSample * i) / (count - 1))));
  return [...new Set(frames)];
}

function showSheet(viewer, frames, cellWidth) {
  const { shot, renderer } = viewer;
  const outside = frames.find((frame) => !(frame >= shot.first_frame && frame <= shot.last_frame));
  if (outside !== undefined)
    throw new Error(`frame ${outside} is not among ${shot.first_frame} to ${shot.last_frame}.`);
  const cellHeight = Math.round(cellWidth / SHEET_ASPECT);
  const columns = Math.ceil(Math.sqrt(frames.length));
  const sheet = element("canvas");
  sheet.width = columns * (cellWidth + SHEET_GAP) - SHEET_GAP;
  sheet.height = Math.ceil(frames.length / columns) * (cellHeight + SHEET_GAP) - SHEET_GAP;
  const pen = sheet.getContext("2d");
  pen.fillRect(0, 0, sheet.width, sheet.height);
  Object.assign(pen, { font: "14px system-ui, sans-serif", fillStyle: TIMELINE_COLOURS.text });
  renderer.resize(cellWidth, cellHeight);
  frames.forEach((frame, i) => {
    const x = (i % columns) * (cellWidth + SHEET_GAP);
    const y = Math.floor(i / columns) * (cellHeight + SHEET_GAP);
    viewer.seek(shot.sampleOf(frame));
    renderer.draw(viewer);
    pen.drawImage(renderer.canvas, x, y);
    pen.fillText(`frame ${frameText(frame)} · ${timeText(shot, frame)}`, x + 12, y + 22);
    if (i === 0) pen.fillText(shot.omissions, x + 12, y + cellHeight - 12, cellWidth - 24);
  });
  document.body.replaceChildren(
    Object.assign(element("img"), { id: "sheet", alt: "Contact sheet", src: sheet.toDataURL() }),
  );
  Object.assign(document.body.style, { display: "block", overflow: "auto" });
}
