// What the comparison's tables, charts and maps share.

const MODELS = unique(report.boards.flatMap((board) => board.entries.map((entry) => entry.model)));

const colourOf = (entry) => COLOURS[MODELS.indexOf(entry.model) % COLOURS.length];
const shownEntries = (board) => board.entries.filter((entry) => state.every || !entry.outdone);

/** For the text that Plotly draws, in which it would obey some HTML tags. */
const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** The section with this id, or null after hiding it because it has nothing to show. */
function section(id, hasContent) {
  const found = find(`#${id}`);
  found.hidden = !hasContent;
  return hasContent ? found : null;
}

/** Fill a menu with [value, title] pairs, and return its value. The reader's choice stays while it is on offer. */
function choose(menu, options, initial = options[0][0]) {
  const key = `${menu.closest("section").id} ${menu.ariaLabel}`;
  if (isStale(menu, options)) menu.replaceChildren(...options.map(([value, title]) => new Option(title, value)));
  menu.value = options.some(([value]) => value === state.menus[key]) ? state.menus[key] : initial;
  menu.hidden = options.length < 2;
  menu.onchange = () => update({ menus: { ...state.menus, [key]: menu.value } });
  return menu.value;
}

function chooseEntry(menu, entries, initial) {
  const chosen = choose(menu, entries.map(({ name }) => [name, name]), initial.name);
  return entries.find(({ name }) => name === chosen);
}

const zoomTo = (key, zoom) => update({ zooms: { ...state.zooms, [key]: zoom } });

/** Draw a section's chart. A trace's `describe(index)` gives the lines of a point's tooltip. */
function plot(parent, traces, { xaxis, yaxis, ...layout }) {
  const target = parent.querySelector(".plot");
  const zoomKey = [state.board, parent.id, xaxis.title, yaxis.title].join();
  const zoom = state.zooms[zoomKey] ?? {};
  if (!isStale(target, traces, xaxis, yaxis, zoomKey, zoom, state.hidden)) return;
  const axis = ({ title = "", ...settings }, range) => ({
    title: { text: literal(title), standoff: 8, font: { size: 12 } },
    gridcolor: "#edf0f4", linecolor: GREY, showline: true, zeroline: false, automargin: true, ...settings,
    ...(range && { range: [...range] }),
  });
  Plotly.react(
    target,
    traces.map(({ describe, name = "", ...trace }) => ({
      name: literal(name), hoverinfo: "none", visible: state.hidden.includes(name) ? "legendonly" : true, ...trace,
    })),
    {
      font: { family: FONT, size: 11, color: "#39455a" },
      margin: { l: 48, r: 10, t: 22, b: 40 },
      hovermode: "closest",
      showlegend: true,
      legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", tracegroupgap: 0, itemdoubleclick: false },
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger scrolls the page
      modebar: { orientation: "v" },
      xaxis: axis(xaxis, zoom.xaxis),
      yaxis: axis(yaxis, zoom.yaxis),
      ...layout,
    },
    {
      displaylogo: false,
      doubleClick: "autosize",
      modeBarButtons: [["toImage", "autoScale2d"]],
      toImageButtonOptions: { format: "svg", filename: fileName(report.boards[state.board].title, parent.id) },
    },
  );
  const describe = ({ points: [point], event }) =>
    showTooltip(traces[point.curveNumber].describe(point.pointIndex), event.changedTouches?.[0] ?? event);
  const listeners = {
    hover: describe,
    click: describe,
    unhover: hideTooltip,
    legendclick: ({ curveNumber }) => {
      const { name } = traces[curveNumber];
      const others = state.hidden.filter((hidden) => hidden !== name);
      update({ hidden: state.hidden.includes(name) ? others : [...others, name] });
      return false;
    },
    relayout: (change) => {
      if (!Object.keys(change).some((key) => key.includes("range"))) return; // it was only resized
      const zoomed = ["xaxis", "yaxis"].filter((name) => !target.layout[name].autorange);
      zoomTo(zoomKey, Object.fromEntries(zoomed.map((name) => [name, [...target.layout[name].range]])));
    },
  };
  for (const [name, listener] of Object.entries(listeners)) {
    target.removeAllListeners(`plotly_${name}`);
    target.on(`plotly_${name}`, listener);
  }
  resizer.observe(target);
}

const resizer = new ResizeObserver((changes) => {
  for (const { target, contentRect } of changes) {
    const drawn = target.querySelector(".main-svg").getBoundingClientRect();
    const misfit = Math.abs(contentRect.width - drawn.width) + Math.abs(contentRect.height - drawn.height);
    if (contentRect.width && misfit > 2) Plotly.Plots.resize(target);
  }
});

// Printing does not wait for a chart to be drawn again, so it is scaled to the paper.
addEventListener("beforeprint", () => {
  for (const svg of document.querySelectorAll(".main-svg")) {
    svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
  }
});
addEventListener("afterprint", () => document.querySelectorAll(".main-svg").forEach((svg) => svg.removeAttribute("viewBox")));
