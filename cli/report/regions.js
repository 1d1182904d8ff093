// The map of regions after one collection. Each cell is filled as far as its region is in use.

const ROLES = { F: "free", E: "eden", S: "survivor", O: "old", H: "humongous" };
const FREE_COLOUR = "#eceef1";

const ageColour = age => `hsl(215 60% ${80 - 4 * age}%)`;
const livenessColour = share => `hsl(${10 + 190 * share} 60% 50%)`;

const COLOURINGS = {
  role: { of: region => ROLE_COLOURS[region.role], legend: ROLE_COLOURS },
  age: {
    of: region => ageColour(region.age),
    legend: { "age 0": ageColour(0), "age 7": ageColour(7), "age 15": ageColour(15) },
  },
  liveness: {
    of: region => livenessColour(region.share),
    legend: { sparse: livenessColour(0), half: livenessColour(0.5), dense: livenessColour(1) },
  },
};

function parseRegions(map) {
  return (map.match(/F|[ESOH][0-9a-f]{2}/g) ?? []).map(([role, age = "0", fill = "0"]) => (
    { role: ROLES[role], age: parseInt(age, 16), share: parseInt(fill, 16) / 15 }));
}

function drawRegions() {
  const canvas = byId("regions");
  const step = byId("step").valueAsNumber;
  byId("previous").disabled = step <= 0;
  byId("next").disabled = step >= data.maps.length - 1;
  canvas.style.height = 0;
  if (data.maps.length === 0) {
    byId("region-caption").textContent = "No collection ran.";
    return;
  }
  const [time, id, map] = data.maps[step];
  const regions = parseRegions(map);
  const colouring = COLOURINGS[byId("colouring").value];
  showLegend("region-legend", { ...colouring.legend, free: FREE_COLOUR });
  byId("region-caption").textContent = `After GC(${id}), at ${formatMs(time)}: ` +
    `${counted(regions.length, "region")} of ${formatBytes(data.region_bytes)}, filled as far as in use.`;

  // The heap never shrinks, so the last map sets a grid that holds still.
  const most = Math.max(parseRegions(data.maps.at(-1)[2]).length, regions.length, 1);
  const cell = Math.min(Math.max(Math.floor(Math.sqrt(canvas.clientWidth * 260 / most)), 4), 34);
  const columns = Math.floor(canvas.clientWidth / cell);
  canvas.style.height = `${Math.ceil(most / columns) * cell}px`;
  const context = freshContext(canvas);
  const side = cell - (cell > 12 ? 2 : 1);
  regions.forEach((region, index) => {
    const [x, y] = [index % columns * cell, Math.floor(index / columns) * cell];
    context.fillStyle = region.role === "free" ? FREE_COLOUR : colouring.of(region);
    context.globalAlpha = region.role === "free" ? 1 : 0.3;
    context.fillRect(x, y, side, side);
    context.globalAlpha = 1;
    context.fillRect(x, y + side * (1 - region.share), side, side * region.share);
  });
  showTips(canvas, (x, y) => {
    const index = Math.floor(y / cell) * columns + Math.floor(x / cell);
    const region = x < columns * cell ? regions[index] : undefined;
    return region &&
      `region ${index}: ${region.role}, age ${region.age}, up to ${Math.round(100 * region.share)}% in use`;
  });
}

function stepBy(steps) {
  byId("step").valueAsNumber += steps;
  drawRegions();
}

byId("step").max = Math.max(data.maps.length - 1, 0);
byId("step").value = Math.floor(data.maps.length / 2);
byId("step").oninput = byId("colouring").onchange = drawRegions;
byId("previous").onclick = () => stepBy(-1);
byId("next").onclick = () => stepBy(1);
