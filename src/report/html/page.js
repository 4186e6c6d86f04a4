"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const KIND_COLOURS = { p2p: "#2f6db5", collective: "#e08a1e", rma: "#3b9a5d", io: "#9456b0" };

function add(parent, tag, attributes = {}, text = "") {
  const inSvg = tag === "svg" || parent instanceof SVGElement;
  const element = inSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

const exact = (digits) => String(digits).replace(/\B(?=(\d{3})+$)/g, ",");

function rounded(bytes) {
  const power = bytes < 1024 ? 0 : Math.floor(Math.log2(bytes) / 10);
  return `${+(bytes / 1024 ** power).toPrecision(3)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power]}`;
}

function section(id, title) {
  const element = add(document.getElementById("charts"), "section", { id });
  add(element, "h2", {}, title);
  return element;
}

function choices(parent, names, chosen, draw) {
  const row = add(parent, "div");
  const holder = add(parent, "div");
  const show = (key) => {
    holder.replaceChildren();
    draw(holder, key);
  };
  for (const [key, name] of Object.entries(names)) {
    const label = add(row, "label");
    const input = add(label, "input", { type: "radio", name: parent.id, value: key });
    input.checked = key === chosen;
    input.onchange = () => show(key);
    label.append(" " + name);
  }
  show(chosen);
}

// A drawing area with titled axes. Positions in it run from 0 to 1, from the top left.
function plot(parent, width, height, xTitle, yTitle) {
  const [left, top, right, bottom] = [84, 10, 90, 46];
  const svg = add(parent, "svg", { viewBox: `0 0 ${left + width + right} ${top + height + bottom}`, role: "img" });
  const [x, y] = [(part) => left + part * width, (part) => top + part * height];
  const text = (across, down, anchor, words, more = {}) =>
    add(svg, "text", { x: across, y: down, "text-anchor": anchor, "dominant-baseline": "middle", ...more }, words);
  text(x(0.5), y(1) + 34, "middle", xTitle, { class: "axis-title" });
  text(0, 0, "middle", yTitle, { class: "axis-title", transform: `translate(10 ${y(0.5)}) rotate(-90)` });
  return {
    box: (across, down, wide, high, fill, tip) =>
      add(svg, "rect", { x: x(across), y: y(down), width: wide * width, height: high * height, fill, ...(tip && { "data-tip": tip }) }),
    label: (across, down, words, anchor = "middle") => text(x(across), y(down), anchor, words),
    xTick: (part, words) => text(x(part), y(1) + 14, "middle", words),
    yTick: (part, words) => text(left - 6, y(part), "end", words),
    rule: (part) => add(svg, "line", { x1: x(0), x2: x(1), y1: y(part), y2: y(part), class: "rule" }),
  };
}

function heatColour(part) {
  const stops = [[253, 231, 146], [94, 201, 128], [33, 145, 160], [59, 82, 139], [58, 10, 84]];
  const place = Math.min(Math.floor(part * 4), 3);
  return `rgb(${stops[place].map((low, i) => Math.round(low + (stops[place + 1][i] - low) * (part * 4 - place)))})`;
}

function drawHeatMap(parent, key) {
  const { ranks, ranksPerBin, cells, unattributed } = data[key];
  const bins = Math.ceil(ranks / ranksPerBin);
  const chart = plot(parent, 440, 440, "receiver", "sender");
  const logs = cells.map((cell) => Math.log2(cell[3])).filter(Number.isFinite);
  const [least, most] = [Math.floor(Math.min(...logs)), Math.floor(Math.max(...logs)) + 1];
  const name = (bin) => (ranksPerBin === 1 ? `rank ${bin}` : `ranks ${bin * ranksPerBin}-${Math.min(ranks, (bin + 1) * ranksPerBin) - 1}`);
  chart.box(0, 0, 1, 1, "#f4f6f9");
  for (const [src, dst, messages, bytes] of cells) {
    const fill = bytes > 0 ? heatColour((Math.log2(bytes) - least) / (most - least)) : "#c3c9d4";
    chart.box(dst / bins, src / bins, 1 / bins, 1 / bins, fill, `${name(src)} to ${name(dst)}\n${exact(bytes)} bytes in ${exact(messages)} message${messages === 1 ? "" : "s"}`);
  }
  for (let bin = 0; bin < bins; bin += Math.ceil(bins / 8)) {
    chart.xTick((bin + 0.5) / bins, bin * ranksPerBin);
    chart.yTick((bin + 0.5) / bins, bin * ranksPerBin);
  }
  if (logs.length > 0) {
    for (let step = 0; step < 40; ++step) chart.box(1.03, step / 40, 0.03, 1.05 / 40, heatColour(1 - step / 39));
    for (let power = most; power >= least; power -= Math.ceil((most - least) / 6)) {
      chart.label(1.07, (most - power) / (most - least), rounded(2 ** power), "start");
    }
  } else if (cells.length === 0) {
    chart.label(0.5, 0.5, "no such traffic");
  }
  const notes = ["Colour is bytes, on a log scale."];
  if (ranksPerBin > 1) notes.push(`Each cell sums ${ranksPerBin} by ${ranksPerBin} ranks.`);
  if (unattributed !== "0") notes.push(`${exact(unattributed)} more bytes belong to no known pair, as in a reduction.`);
  add(parent, "p", { class: "note" }, notes.join(" "));
}

// Each bar is a tick's text and its stacked parts.
function drawBars(chart, bars, spell) {
  const most = Math.max(1, ...bars.map((bar) => bar.parts.reduce((sum, part) => sum + part.value, 0)));
  for (const value of new Set([0, Math.round(most / 2), most])) {
    chart.rule(1 - value / most);
    chart.yTick(1 - value / most, spell(value));
  }
  bars.forEach((bar, place) => {
    let top = 1;
    for (const { value, fill, tip } of bar.parts) {
      const high = value > 0 ? Math.max(value / most, 0.008) : 0;
      chart.box((place + 0.06) / bars.length, (top -= high), 0.88 / bars.length, high, fill, tip);
    }
    if (place % Math.ceil(bars.length / 7) === 0) chart.xTick((place + 0.5) / bars.length, bar.tick);
  });
}

function drawHistogram(parent) {
  const chart = plot(parent, 440, 170, "size", "messages or calls");
  const bitsOf = (row) => (row.min_bytes === "0" ? 0 : Math.round(Math.log2(row.min_bytes)) + 1);
  const bars = [];
  for (let bits = Math.min(...data.histogram.map(bitsOf)); bits <= Math.max(...data.histogram.map(bitsOf)); ++bits) {
    const parts = data.histogram.filter((row) => bitsOf(row) === bits).map((row) => ({
      value: +row.count,
      fill: KIND_COLOURS[row.kind],
      tip: `${row.kind}: ${exact(row.count)} of ${exact(row.min_bytes)} to ${exact(row.max_bytes)} bytes`,
    }));
    bars.push({ tick: rounded(bits === 0 ? 0 : 2 ** (bits - 1)), parts });
  }
  drawBars(chart, bars, exact);
  [...new Set(data.histogram.map((row) => row.kind))].forEach((kind, place) => {
    chart.box(1.02, place * 0.12, 0.025, 0.065, KIND_COLOURS[kind]);
    chart.label(1.055, place * 0.12 + 0.035, kind, "start");
  });
}

function drawTimeline(parent) {
  const bars = data.timeline.map((row, place) => ({
    tick: +(place * row.duration).toPrecision(6),
    parts: [{ value: +row.send_bytes || 0, fill: KIND_COLOURS.p2p, tip: `from ${row.start} s\n${exact(row.send_bytes)} bytes sent, ${exact(row.calls)} calls` }],
  }));
  drawBars(plot(parent, 440, 170, `seconds after ${data.timeline[0].start}`, `sent in ${data.timeline[0].duration} s`), bars, rounded);
}

function spansOf({ blocks, elements }) {
  let end = 0;
  const spans = blocks.map(([length, owner]) => ({ first: end, end: (end += length), owner }));
  return { spans, shown: end, elements };
}

function drawDarray(parent, { dimensions }) {
  const isFlat = dimensions.length === 1;
  const [down, across] = (isFlat ? [{ elements: 1, blocks: [[1, 0]] }, dimensions[0]] : dimensions).map(spansOf);
  const [width, height] = [440, isFlat ? 50 : 300];
  const chart = plot(parent, width, height, `dimension ${dimensions.length - 1}`, isFlat ? "" : "dimension 0");
  const range = (span) => `${span.first}-${span.end - 1}`;
  for (const row of down.spans) {
    for (const column of across.spans) {
      const rank = row.owner * dimensions.at(-1).processes + column.owner;
      const [left, top] = [column.first / across.shown, row.first / down.shown];
      const [wide, high] = [column.end / across.shown - left, row.end / down.shown - top];
      const elements = isFlat ? range(column) : `[${range(row)}][${range(column)}]`;
      chart.box(left, top, wide, high, `hsl(${(rank * 137.5) % 360} 60% 76%)`, `rank ${rank} owns ${elements}`).setAttribute("stroke", "#fff");
      if (wide * width > 8 * String(rank).length && high * height > 13) chart.label(left + wide / 2, top + high / 2, rank);
    }
  }
  for (const [axis, tick] of [[across, chart.xTick], ...(isFlat ? [] : [[down, chart.yTick]])]) {
    const marked = axis.spans.filter((_, place) => place % Math.ceil(axis.spans.length / 6) === 0);
    for (const element of [...marked.map((span) => span.first), axis.shown]) tick(element / axis.shown, exact(element));
  }
  const isCut = [down, across].some((axis) => axis.shown < axis.elements);
  add(parent, "p", { class: "note" }, "Each block shows the rank that owns it." + (isCut ? " Only the first blocks are drawn." : ""));
}

function sortBy(heading) {
  const isNumeric = heading.classList.contains("number");
  const wasSorted = heading.getAttribute("aria-sort");
  const ascending = wasSorted ? wasSorted === "descending" : !isNumeric;
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const number = (row) => parseFloat(text(row).replaceAll(",", "")) || 0;
  const order = (a, b) => (isNumeric ? number(a) - number(b) : text(a).localeCompare(text(b), "en", { numeric: true }));
  body.append(...[...body.rows].sort((a, b) => (ascending ? order(a, b) : order(b, a))));
}

function showTip(event) {
  const tip = document.getElementById("tip");
  tip.textContent = event.target.dataset?.tip ?? "";
  tip.hidden = tip.textContent === "";
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${event.clientY + 14}px`;
}

choices(section("heat-map", "Who sends to whom"), { all: "all traffic", p2p: "point to point" }, "all", drawHeatMap);
if (data.histogram.length > 0) drawHistogram(section("histogram", "Sizes"));
if (data.timeline.length > 0) drawTimeline(section("timeline", "Bytes over time"));
data.darrays.forEach((darray, place) => drawDarray(section(`darray-${place}`, darray.title), darray));
for (const heading of document.querySelectorAll("th")) heading.onclick = () => sortBy(heading);
document.addEventListener("pointermove", showTip);
