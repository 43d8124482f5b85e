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

const panels = Array.from({ length: PANELS }, (_, index) => {
  const menu = element("select", { ariaLabel: `Model ${index + 1}`, autocomplete: "off" });
  const map = new PointMap(`map-${index}`);
  const reader = element("div", { className: "reader", ariaLive: "polite" });
  return { menu, map, reader, node: element("div", {}, menu, map.node, reader) };
});

function drawMaps(board) {
  const { documents, layouts } = board.map;
  const parent = section("map", layouts.length);
  if (!parent) return;
  const groups = labelGroups(documents);
  const singledOut = groups.find(({ name }) => name === state.label);
  const describe = (index) => {
    const { labels, id, text } = documents[index];
    return [labels.join(", ") || "no label", small(id), text];
  };
  const shown = panels.slice(0, layouts.length);
  if (isStale(parent, shown.length)) parent.querySelector(".panels").replaceChildren(...shown.map(({ node }) => node));
  const entries = layouts.map(({ entry }) => board.entries[entry]);
  shown.forEach(({ menu, map, reader }, index) => {
    const entry = chooseEntry(menu, entries, entries[index]);
    menu.hidden = false; // it is also the panel's title
    const zoomKey = [state.board, "map", index, entry.name].join();
    map.show({
      ...layouts[entries.indexOf(entry)],
      title: `${board.title}: ${entry.name}`,
      groups: groups.map((group) => ({ ...group, faded: singledOut && group !== singledOut })),
      picked: state.document,
      view: state.zooms[zoomKey],
      describe,
      onPick: (picked) => update({ document: picked, panel: index }),
      onView: (view) => zoomTo(zoomKey, view),
    });
    reader.replaceChildren(...textLines(state.document !== null && state.panel === index ? describe(state.document) : []));
  });
  const button = (group, index) => {
    const onclick = () => update({ label: group === singledOut ? null : group.name, document: null });
    const properties = { id: `label-${index}`, onclick, ariaPressed: group === singledOut };
    return element("button", properties, dot(group.colour), group.name);
  };
  parent.querySelector(".legend").replaceChildren(...groups.map(button));
  parent.querySelector(".hint").textContent =
    `t-SNE of ${counted(documents.length, "document")}, first seed. To read one, point, tap or use the arrow keys.`;
}
