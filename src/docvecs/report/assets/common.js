// What the tables, charts and maps share. Users' text reaches the page only as text nodes, or through `literal`.

const report = JSON.parse(document.getElementById("data").textContent);
const COLOURS = [
  "#2563b0", "#e07b1a", "#1f9469", "#c93a48", "#8459c0", "#17a5c4", "#8c5a3c", "#d965ae", "#8f9a1b", "#39455a",
  "#e3b505", "#7fb2ea", "#86cf7e", "#f29c94", "#c0a5e8", "#0c5c5c", "#7d1445", "#c9ab7e", "#4b2b9c", "#4d6b12",
];
const GREY = "#b6bdc8";
const MODELS = [...new Set(report.boards.flatMap((board) => board.entries.map((entry) => entry.model)))];

const find = (selector) => document.querySelector(selector);
const unique = (values) => [...new Set(values)];
const colourOf = (entry) => COLOURS[MODELS.indexOf(entry.model) % COLOURS.length];
const shownEntries = (board) => board.entries.filter((entry) => find("#every").checked || !entry.outdone);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** For the text that Plotly draws, in which it would obey some HTML tags. */
const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const dot = (colour) => element("span", { className: "dot", style: `background: ${colour}` });
const small = (text, className = "") => text && element("small", { className }, text);

/** The section with this id, or null after hiding it because it has nothing to show. */
function section(id, hasContent) {
  const found = find(`#${id}`);
  found.hidden = !hasContent;
  return hasContent ? found : null;
}

/** Fill a menu with [value, title] pairs, and return its value. The reader's choice stays while it is on offer. */
function choose(menu, options, redraw, initial = options[0][0]) {
  const chosen = menu.dataset.chosen;
  menu.replaceChildren(...options.map(([value, title]) => new Option(title, value)));
  menu.value = options.some(([value]) => String(value) === chosen) ? chosen : initial;
  menu.hidden = options.length < 2;
  menu.onchange = () => {
    menu.dataset.chosen = menu.value;
    redraw();
  };
  return menu.value;
}

/** Draw with Plotly. A trace's `describe(index)` gives the lines of a point's tooltip. */
function plot(target, traces, { xaxis, yaxis, ...layout }) {
  const axis = ({ title = "", ...settings }) => ({
    title: { text: literal(title), standoff: 8, font: { size: 12 } },
    gridcolor: "#edf0f4", linecolor: GREY, showline: true, zeroline: false, automargin: true, ...settings,
  });
  Plotly.react(
    target,
    traces.map(({ describe, name = "", ...trace }) => ({ name: literal(name), hoverinfo: "none", ...trace })),
    {
      font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: "#39455a" },
      margin: { l: 48, r: 10, t: 22, b: 40 },
      hovermode: "closest",
      showlegend: true,
      legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", tracegroupgap: 0 },
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger scrolls the page
      modebar: { orientation: "v" },
      xaxis: axis(xaxis),
      yaxis: axis(yaxis),
      ...layout,
    },
    { displaylogo: false, modeBarButtons: [["toImage", "resetScale2d"]], toImageButtonOptions: { format: "svg" } },
  );
  for (const name of ["plotly_hover", "plotly_unhover"]) target.removeAllListeners(name);
  target.on("plotly_hover", ({ points: [point], event }) =>
    showTooltip(traces[point.curveNumber].describe(point.pointIndex), event),
  );
  target.on("plotly_unhover", () => (find("#tooltip").hidden = true));
  resizer.observe(target);
}

const resizer = new ResizeObserver((changes) => {
  for (const { target, contentRect } of changes) {
    const drawn = target.querySelector(".main-svg").getBoundingClientRect();
    const misfit = Math.abs(contentRect.width - drawn.width) + Math.abs(contentRect.height - drawn.height);
    if (contentRect.width && misfit > 2) Plotly.Plots.resize(target);
  }
});

function showTooltip(lines, { clientX, clientY }) {
  const tooltip = find("#tooltip");
  tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
  tooltip.hidden = false;
  const { width, height } = tooltip.getBoundingClientRect();
  tooltip.style.left = `${Math.max(8, Math.min(clientX + 14, innerWidth - width - 8))}px`;
  tooltip.style.top = `${clientY + height + 22 < innerHeight ? clientY + 14 : clientY - height - 14}px`;
}
