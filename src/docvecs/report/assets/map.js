// The maps of the documents, side by side, with one legend.

const PANELS = 3;

/** The documents' indices under each label. One with several goes under its commonest. */
function labelGroups(documents) {
  const counts = new Map();
  for (const label of documents.flatMap(({ labels }) => labels)) counts.set(label, (counts.get(label) ?? 0) + 1);
  const common = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a)).slice(0, COLOURS.length);
  const groups = [
    ...common.map((name, index) => ({ name, colour: COLOURS[index], members: [] })),
    { name: "other labels", colour: GREY, members: [] },
    { name: "no label", colour: counts.size ? "#d9dee5" : COLOURS[0], members: [] },
  ];
  documents.forEach(({ labels }, index) => {
    const found = common.findIndex((label) => labels.includes(label));
    groups.at(found >= 0 ? found : labels.length ? -2 : -1).members.push(index);
  });
  return groups.filter(({ members }) => members.length);
}

function drawMaps(board) {
  const { documents, layouts } = board.map;
  const parent = section("map", layouts.length);
  if (!parent) return;
  const groups = labelGroups(documents);
  const options = layouts.map(({ entry }, index) => [index, board.entries[entry].name]);
  const panels = layouts.slice(0, PANELS).map(() =>
    element("div", {}, element("select", { ariaLabel: "Model" }), element("div", { className: "plot" })),
  );
  for (const old of parent.querySelectorAll(".plot")) {
    resizer.unobserve(old);
    Plotly.purge(old);
  }
  parent.querySelector(".panels").replaceChildren(...panels);
  parent.querySelector(".hint").textContent =
    `t-SNE of ${counted(documents.length, "document")}, first seed. Point at one to read it, or click a label.`;

  let singledOut = null;
  const drawPanel = (panel, index) => {
    const menu = panel.querySelector("select");
    const { x, y } = layouts[choose(menu, options, () => drawPanel(panel, index), index)];
    menu.hidden = false; // it is also the panel's title
    const traces = groups.map((group) => ({
      mode: "markers",
      x: group.members.map((member) => x[member]),
      y: group.members.map((member) => y[member]),
      opacity: singledOut && singledOut !== group ? 0.1 : 1,
      marker: { color: group.colour, size: 5, opacity: 0.8 },
      describe: (at) => {
        const { labels, id, text } = documents[group.members[at]];
        return [labels.join(", ") || "no label", small(id), text];
      },
    }));
    plot(panel.querySelector(".plot"), traces, {
      showlegend: false,
      margin: { l: 4, r: 4, t: 4, b: 4 },
      xaxis: { visible: false },
      yaxis: { visible: false, scaleanchor: "x" },
    });
  };
  const buttons = groups.map((group) => {
    const onclick = () => {
      singledOut = singledOut === group ? null : group;
      buttons.forEach((button, index) => (button.ariaPressed = groups[index] === singledOut));
      panels.forEach(drawPanel);
    };
    return element("button", { onclick, ariaPressed: false }, dot(group.colour), group.name);
  });
  parent.querySelector(".legend").replaceChildren(...buttons);
  panels.forEach(drawPanel);
}
