// The heap and the pauses over time. They zoom together.

const ROLE_COLOURS = { eden: "#7cc48f", survivor: "#e9b949", old: "#4a7fc1", humongous: "#a06cc0" };
const PAUSE_COLOURS = {
  young: "#3f9d5b", concurrent_start: "#22a3b8", remark: "#a06cc0", mixed: "#e08a1e", full: "#d1403f",
};
const CYCLE_COLOUR = "#e3ebf7";
const LINE_COLOUR = "#1d2430";

const wholeRun = [0, Math.max(data.duration_ms, 1)];
let shownTime = wholeRun;

// The rows, which start with their time, that are in view, and one more on each side.
function rowsInView(rows) {
  const first = rows.findLastIndex(row => row[0] < shownTime[0]);
  const last = rows.findIndex(row => row[0] > shownTime[1]);
  return rows.slice(Math.max(first, 0), last < 0 ? rows.length : last + 1);
}

// The row with the largest `measure` in each column of pixels, so that no peak is lost.
function peaks(rows, canvas, measure) {
  const perPixel = (shownTime[1] - shownTime[0]) / canvas.clientWidth;
  if (rows.length <= canvas.clientWidth) return rows;
  const columns = new Map();
  for (const row of rows) {
    const column = Math.floor(row[0] / perPixel);
    if (!columns.has(column) || measure(row) > measure(columns.get(column))) columns.set(column, row);
  }
  return [...columns.values()];
}

function nearest(rows, time) {
  const distance = row => Math.abs(row[0] - time);
  return rows.reduce((best, row) => (distance(row) < distance(best) ? row : best), rows[0]);
}

function timePlot(canvas, up) {
  const plot = new Plot(canvas, linearAxis(...shownTime, canvas.clientWidth / 100, 1000, " s"), up);
  let dragStart = null;
  canvas.onpointerdown = event => {
    dragStart = event.offsetX;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointerup = event => {
    const [from, to] = [dragStart, event.offsetX].map(x => plot.valueAt(x)).sort((a, b) => a - b);
    if (Math.abs(event.offsetX - dragStart) > 4 && to - from > 0.01) zoomTo([from, to]);
  };
  plot.describeDrag = x => (dragStart !== null && canvas.matches(":active") ?
    `${formatMs(plot.valueAt(dragStart))} to ${formatMs(plot.valueAt(x))}` : null);
  return plot;
}

// A row holds KiB of eden, survivor, old, humongous and committed memory.
function drawHeap() {
  const canvas = byId("heap");
  const stackedFrom = (row, part) => 1024 * row.slice(part + 1, 5).reduce((sum, kib) => sum + kib);
  const rows = peaks(rowsInView(data.heap), canvas, row => stackedFrom(row, 0));
  const top = 1.05 * Math.max(1024, ...rows.map(row => Math.max(1024 * row[5], stackedFrom(row, 0))));
  const unit = byteUnit(top);
  const plot = timePlot(canvas, linearAxis(0, top, 5, unit.size, ` ${unit.name}`));
  Object.values(ROLE_COLOURS).forEach((colour, part) => {
    plot.area(rows.map(row => [row[0], stackedFrom(row, part)]), colour);
  });
  plot.line(rows.map(row => [row[0], 1024 * row[5]]), LINE_COLOUR);
  const names = [...Object.keys(ROLE_COLOURS), "committed"];
  showTips(canvas, x => {
    const row = nearest(rows, plot.valueAt(x));
    return plot.describeDrag(x) ?? (row && [`at ${formatMs(row[0])}`,
      ...names.map((name, part) => `${name} ${formatBytes(1024 * row[part + 1])}`)].join("\n"));
  });
}

// A row holds a pause's start, length, id, kind and cause.
function drawPauses() {
  const canvas = byId("pauses");
  const rows = peaks(rowsInView(data.pauses), canvas, row => row[1]);
  const top = 1.1 * Math.max(data.pause_goal_ms, 0.01, ...rows.map(row => row[1]));
  const plot = timePlot(canvas, linearAxis(0, top, 5, 1, " ms"));
  for (const [start, ms] of rowsInView(data.cycle_spans)) plot.band(start, start + ms, CYCLE_COLOUR);
  for (const [start, ms, , kind] of rows) {
    plot.context.fillStyle = PAUSE_COLOURS[kind] ?? LINE_COLOUR;
    const width = Math.max(plot.x(start + ms) - plot.x(start), 2);
    plot.context.fillRect(Math.floor(plot.x(start)), plot.y(ms), width, plot.bottom - plot.y(ms));
  }
  plot.line(shownTime.map(time => [time, data.pause_goal_ms]), LINE_COLOUR, [6, 4]);
  showTips(canvas, x => {
    const row = nearest(rows, plot.valueAt(x));
    return plot.describeDrag(x) ??
      (row && `GC(${row[2]}) ${row[3]}: ${formatMs(row[1])}\nat ${formatMs(row[0])}, for ${row[4]}`);
  });
}

function zoomTo(range) {
  shownTime = range;
  byId("reset").disabled = range === wholeRun;
  drawHeap();
  drawPauses();
}

showLegend("heap-legend", { ...ROLE_COLOURS, committed: LINE_COLOUR });
showLegend("pause-legend", {
  ...PAUSE_COLOURS, "concurrent cycle": CYCLE_COLOUR, [`goal, ${formatMs(data.pause_goal_ms)}`]: LINE_COLOUR,
});
byId("reset").onclick = () => zoomTo(wholeRun);
