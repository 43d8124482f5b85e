// What both pages share. Users' text reaches a page only as text nodes.

const report = JSON.parse(document.getElementById("data").textContent);
const COLOURS = [
  "#2563b0", "#e07b1a", "#1f9469", "#c93a48", "#8459c0", "#17a5c4", "#8c5a3c", "#d965ae", "#8f9a1b", "#39455a",
  "#e3b505", "#7fb2ea", "#86cf7e", "#f29c94", "#c0a5e8", "#0c5c5c", "#7d1445", "#c9ab7e", "#4b2b9c", "#4d6b12",
];
const GREY = "#b6bdc8";
const FONT = getComputedStyle(document.body).fontFamily;

const find = (selector) => document.querySelector(selector);
const unique = (values) => [...new Set(values)];
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const dot = (colour) => element("span", { className: "dot", style: `background: ${colour}` });
const small = (text, className = "") => text && element("small", { className }, text);

function fillTable(parent, header, rows) {
  const head = element("thead", {}, element("tr", {}, ...header));
  parent.querySelector("table").replaceChildren(head, element("tbody", {}, ...rows));
}

/** All that the reader has chosen. What the page shows follows from this and `report`, and from nothing else. */
const state = {};
let drawPage, saving;

/** The state is kept with the browser's history, and so outlasts a reload, or going away and coming back. */
function start(initial, draw) {
  // A page that was written again, with other data, starts afresh.
  Object.assign(state, initial, history.state?.digest === report.digest && history.state, { digest: report.digest });
  (drawPage = draw)();
}

function update(change) {
  Object.assign(state, change);
  const focused = document.activeElement.id;
  drawPage();
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true }); // it may have been made anew
  // Browsers refuse a flood of changes to the history, as from a drag. The first and the last are enough.
  const save = () => history.replaceState(state, "");
  if (!saving) save();
  clearTimeout(saving);
  saving = setTimeout(() => ((saving = null), save()), 150);
}
addEventListener("beforeunload", () => history.replaceState(state, ""));

const lastInputs = new WeakMap();

/** Whether what a part of the page is drawn from has changed since it was last asked. */
function isStale(part, ...inputs) {
  const [before, now] = [lastInputs.get(part), JSON.stringify(inputs)];
  lastInputs.set(part, now);
  return before !== now;
}

const fileName = (...parts) => parts.join(" ").replace(/[^\p{L}\p{M}\p{N}=]+/gu, "-").replace(/^-|-$/g, "").slice(0, 80);

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

const textLines = (lines) => lines.filter(Boolean).map((line) => element("div", {}, line));
const hideTooltip = () => (find("#tooltip").hidden = true);
addEventListener("scroll", hideTooltip);

function showTooltip(lines, { clientX, clientY }) {
  const tooltip = find("#tooltip");
  tooltip.replaceChildren(...textLines(lines));
  tooltip.hidden = false;
  const { width, height } = tooltip.getBoundingClientRect();
  tooltip.style.left = `${Math.max(8, Math.min(clientX + 14, innerWidth - width - 8))}px`;
  tooltip.style.top = `${clientY + height + 22 < innerHeight ? clientY + 14 : clientY - height - 14}px`;
}
