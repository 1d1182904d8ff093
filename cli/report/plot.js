// Elements, figures and axes. Text enters the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = id => document.getElementById(id);

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

const brief = value => String(Number(value.toPrecision(value < 1000 ? 3 : 4)));
const formatCount = count => count.toLocaleString("en");
const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatMs = ms => (ms < 1000 ? `${brief(ms)} ms` : `${brief(ms / 1000)} s`);
const formatPercent = share => `${brief(100 * share)}%`;

function byteUnit(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return { size: 1024 ** power, name: ["B", "KiB", "MiB", "GiB", "TiB"][power] };
}

function formatBytes(bytes) {
  const unit = byteUnit(bytes);
  return `${brief(bytes / unit.size)} ${unit.name}`;
}

function showLegend(id, colours) {
  byId(id).replaceChildren(...Object.entries(colours).map(([name, colour]) => {
    const swatch = element("i");
    swatch.style.background = colour;
    return element("span", swatch, name.replace("_", " "));
  }));
}

// `describe` takes a position on the canvas, and returns text or nothing.
function showTips(canvas, describe) {
  const tip = byId("tip");
  canvas.onpointerleave = () => { tip.hidden = true; };
  canvas.onpointermove = event => {
    tip.textContent = describe(event.offsetX, event.offsetY) ?? "";
    tip.hidden = tip.textContent === "";
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${event.clientY + 14}px`;
  };
}

// Clears the canvas, and returns a context that is sharp on any screen.
function freshContext(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  return context;
}

// An axis with about `count` round ticks, labelled in `unit`.
function linearAxis(from, to, count, unit, suffix) {
  const rough = (to - from) / unit / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
  const ticks = [];
  for (let index = Math.ceil(from / unit / step); index * step * unit <= to; index++) {
    ticks.push([index * step * unit, Number((index * step).toPrecision(12)) + suffix]);
  }
  return { from, to, ticks };
}

class Plot {
  constructor(canvas, across, up) {
    const context = freshContext(canvas);
    Object.assign(this, { context, across, up, left: 62, top: 8 });
    this.width = canvas.clientWidth - this.left - 22;
    this.bottom = canvas.clientHeight - 22;
    context.textAlign = "right";
    for (const [value, label] of up.ticks) {
      context.fillStyle = "#e6e9ed";
      context.fillRect(this.left, Math.round(this.y(value)), this.width, 1);
      context.fillStyle = "#5c6675";
      context.fillText(label, this.left - 6, this.y(value) + 4);
    }
    context.textAlign = "center";
    for (const [value, label] of across.ticks) {
      context.fillRect(Math.round(this.x(value)), this.bottom, 1, 4);
      context.fillText(label, this.x(value), this.bottom + 16);
    }
    context.rect(this.left, 0, this.width, this.bottom);
    context.clip();
  }

  x(value) {
    return this.left + this.width * (value - this.across.from) / (this.across.to - this.across.from);
  }

  y(value) { return this.bottom - (this.bottom - this.top) * value / this.up.to; }

  valueAt(x) {
    const share = Math.min(Math.max((x - this.left) / this.width, 0), 1);
    return this.across.from + share * (this.across.to - this.across.from);
  }

  trace(points) {
    this.context.beginPath();
    for (const [across, up] of points) this.context.lineTo(this.x(across), this.y(up));
  }

  line(points, colour, dashes = []) {
    this.trace(points);
    Object.assign(this.context, { strokeStyle: colour, lineWidth: 1.5 });
    this.context.setLineDash(dashes);
    this.context.stroke();
  }

  area(points, colour) {
    if (points.length === 0) return;
    this.trace([[points[0][0], 0], ...points, [points.at(-1)[0], 0]]);
    this.context.fillStyle = colour;
    this.context.fill();
  }

  // The whole height, between two values.
  band(from, to, colour) {
    const left = Math.floor(this.x(from));
    this.context.fillStyle = colour;
    this.context.fillRect(left, 0, Math.max(this.x(to) - left, 1), this.bottom);
  }
}
