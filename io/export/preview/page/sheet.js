// A contact sheet: several frames in one picture, which takes the page's place.

const SHEET_GAP = 4;

function evenFrames(shot, count) {
  const frames = Array.from({ length: count }, (_, i) => Math.round(shot.frameOf((shot.lastSample * i) / (count - 1))));
  return [...new Set(frames)];
}

// The options of the address that ask for one. They leave what they read in `sheet`.
function sheetOptions(shot, sheet) {
  const readFrames = (text) => {
    const frames = numbersIn(text, 0, 400);
    const outside = frames.find((frame) => !(frame >= shot.first_frame && frame <= shot.last_frame));
    if (outside !== undefined)
      throw new BadOption(`frame ${outside} is not among ${shot.first_frame} to ${shot.last_frame}`);
    return frames.length > 0 ? frames : evenFrames(shot, 6);
  };
  const readWidth = (text) => {
    const [width] = numbersIn(text, 1, 1);
    if (width < 16 || width > 8192) throw new BadOption("it takes 16 to 8192 pixels");
    return Math.round(width);
  };
  return {
    sheet: { read: (text) => (sheet.frames = text === null ? null : readFrames(text)) },
    width: { read: (text) => (sheet.cellWidth = text === null ? 640 : readWidth(text)) },
  };
}

function showSheet(viewer, { frames, cellWidth }) {
  const { shot, renderer } = viewer;
  const cellHeight = Math.round(cellWidth / VIEW_ASPECT);
  const columns = Math.ceil(Math.sqrt(frames.length));
  const sheet = element("canvas");
  sheet.width = columns * (cellWidth + SHEET_GAP) - SHEET_GAP;
  sheet.height = Math.ceil(frames.length / columns) * (cellHeight + SHEET_GAP) - SHEET_GAP;
  const pen = sheet.getContext("2d");
  pen.fillRect(0, 0, sheet.width, sheet.height);
  Object.assign(pen, { font: "14px system-ui, sans-serif", fillStyle: TIMELINE_COLOURS.text });
  renderer.resize(cellWidth, cellHeight, 1);
  frames.forEach((frame, i) => {
    const x = (i % columns) * (cellWidth + SHEET_GAP);
    const y = Math.floor(i / columns) * (cellHeight + SHEET_GAP);
    viewer.seek(shot.sampleOf(frame));
    viewer.drawPicture();
    pen.drawImage(renderer.canvas, x, y);
    pen.fillText(`frame ${frameText(frame)} · ${timeText(shot, frame)}`, x + 12, y + 22);
    if (i === 0) pen.fillText(shot.omissions, x + 12, y + cellHeight - 12, cellWidth - 24);
  });
  document.body.replaceChildren(
    Object.assign(element("img"), { id: "sheet", alt: "Contact sheet", src: sheet.toDataURL() }),
  );
  Object.assign(document.body.style, { display: "block", overflow: "auto" });
}
