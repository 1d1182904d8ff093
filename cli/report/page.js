// The figures, the tables and the leaks, and drawing it all.

function showHeader() {
  const all = data.pause_ms.all;
  document.title = `${data.program} - g1gc report`;
  byId("program").textContent = data.program;
  byId("subtitle").textContent =
    `Process ${data.pid}, ${formatMs(data.duration_ms)} under the ${data.collector} collector`;

  const notes = data.notes.slice(0, 5).map(([time, text]) => `At ${formatMs(time)} it ${text}`);
  if (data.notes.length > notes.length) notes.push(`${data.notes.length - notes.length} more such notes`);
  if (!data.complete) notes.push("The recording ends early: the program was killed, or still runs.");
  byId("notes").append(...notes.map(note => element("li", note)));

  const figures = {
    "Reclaimed": formatBytes(data.reclaimed_bytes),
    "Peak heap": formatBytes(data.peak_committed_bytes),
    "Pauses": formatCount(all.count),
    "99th percentile": formatMs(all.p99),
    "Longest pause": formatMs(all.max),
    "Time not paused": formatPercent(1 - all.total / wholeRun[1]),
  };
  for (const [name, value] of Object.entries(figures)) {
    byId("figures").append(element("div", element("dt", name), element("dd", value)));
  }
}

function showPercentiles() {
  const lengths = ["p50", "p90", "p99", "p99.9", "max"];
  const addRow = (tag, cells) => {
    byId("percentiles").append(element("tr", ...cells.map(cell => element(tag, cell))));
  };
  addRow("th", ["kind", "count", ...lengths, "over goal"]);
  for (const [kind, row] of Object.entries(data.pause_ms)) {
    addRow("td", [kind.replace("_", " "), formatCount(row.count),
      ...lengths.map(name => row[name].toFixed(2)), formatCount(row.over_goal)]);
  }
}

function drawUtilisation() {
  const points = data.minimum_utilisation.map(([ms, share]) => [Math.log10(ms), share]);
  const across = { from: -1, to: Math.max(points.at(-1)?.[0] ?? 0, 0), ticks: [] };
  for (let power = -1; power <= across.to; power++) across.ticks.push([power, formatMs(10 ** power)]);
  const plot = new Plot(byId("utilisation"), across, linearAxis(0, 1, 2, 0.01, "%"));
  plot.area(points, `${ROLE_COLOURS.old}30`);
  plot.line(points, ROLE_COLOURS.old);
  showTips(byId("utilisation"), x => {
    const point = nearest(points, plot.valueAt(x));
    return point && `at least ${formatPercent(point[1])} of any ${formatMs(10 ** point[0])}`;
  });
}

function describeFrame(frame) {
  const place = frame.file ? `${frame.file}:${frame.line}` : `${frame.module}+0x${frame.offset.toString(16)}`;
  return `${frame.function || "??"}  ${place}`;
}

function leakCaption() {
  if (data.sample_bytes === 0) return "No stacks were taken; set G1GC_SAMPLE=512k to have them.";
  if (data.leaks.length === 0) return "None was found.";
  return data.sample_bytes === 1 ? "Every block was recorded." :
    `Estimated from one sample per ${formatBytes(data.sample_bytes)} allocated.`;
}

function showLeaks() {
  byId("leak-caption").textContent = leakCaption();
  for (const leak of data.leaks) {
    const callers = leak.stack.map(frame => frame.function).filter(name => name).slice(0, 4);
    byId("leaks").append(element("details",
      element("summary", element("b", formatBytes(leak.bytes)),
        ` in ${counted(leak.blocks, "block")}: ${callers.join(" ← ") || "no symbols"}`),
      element("pre", leak.stack.map(describeFrame).join("\n"))));
  }
}

function draw() {
  zoomTo(shownTime);
  drawUtilisation();
  drawRegions();
}

showHeader();
showPercentiles();
showLeaks();
draw();
onresize = draw;
