// The themes as a map and a list, a search that lights up documents, and a reader.

const { documents, broad, fine } = report;
const ALL = documents.x.map((_, index) => index);
const LISTED = 10; // documents at a time
const FINE_NAMES_ZOOM = 2;
const NOTHING_CHOSEN = { broad: null, fine: null, label: null, query: "", document: null, listed: LISTED, view: null };

const number = (count) => count.toLocaleString("en");
const percent = (share) => `${Math.round(100 * share)}%`;
const colourAt = (index) => COLOURS[index % COLOURS.length];
const folded = (text) => text.toLowerCase();
const queryWords = () => folded(state.query).split(/\s+/).filter(Boolean);
const themeOf = (index) => fine[documents.fine[index]];
const labelsOf = (index) => documents.labels?.[index] ?? [];

broad.forEach((theme, index) => Object.assign(theme, { index, colour: colourAt(index), parts: [], members: [] }));
fine.forEach((theme, index) => {
  const { parts } = broad[theme.parent];
  parts.push(Object.assign(theme, { index, members: [], ownColour: colourAt(theme.parent + parts.length) }));
});
for (const index of ALL) {
  themeOf(index).members.push(index);
  broad[themeOf(index).parent].members.push(index);
}

/** The fine themes of the broad one that is open get colours of their own. */
const colourOf = (theme) => theme.colour ?? (theme.parent === state.broad ? theme.ownColour : broad[theme.parent].colour);

/** Without texts, the search looks at each document's theme and labels. */
const haystack = ALL.map((index) =>
  folded(documents.text?.[index] ?? [...themeOf(index).words, ...labelsOf(index)].join(" ")),
);

let matches;

/** For each document, whether it has the words and the label that were asked for. */
function currentMatches() {
  if (isStale(haystack, state.query, state.label)) {
    const words = queryWords();
    const hasLabel = (index) => state.label === null || labelsOf(index).includes(state.label);
    matches = haystack.map((text, index) => hasLabel(index) && words.every((word) => text.includes(word)));
  }
  return matches;
}

const isFiltered = () => queryWords().length > 0 || state.label !== null;
const matching = ({ members }) => members.filter((index) => matches[index]);
const isInScope = (theme) => [null, theme.parent].includes(state.broad) && [null, theme.index].includes(state.fine);
const bestFirst = (indices) => indices.toSorted((a, b) => documents.fit[b] - documents.fit[a]);

/** A theme's name stands where its documents lie thickest, judging by a hundred of them. */
function anchor(theme) {
  const some = theme.members.filter((_, at) => at % Math.ceil(theme.members.length / 100) === 0);
  const nearness = (a, b) => 1 / (GRID / 20 + Math.hypot(documents.x[a] - documents.x[b], documents.y[a] - documents.y[b]));
  const crowds = some.map((index) => some.reduce((sum, other) => sum + nearness(index, other), 0));
  const at = some[crowds.indexOf(Math.max(...crowds))];
  return { text: theme.words.slice(0, 2).join(", ") || theme.name, x: documents.x[at], y: documents.y[at] };
}
for (const theme of [...broad, ...fine]) theme.anchor = anchor(theme);

const map = new PointMap("points");

function drawMap() {
  const lit = fine.map((theme) => (isInScope(theme) ? matching(theme) : []));
  const litIn = (theme) => (theme.parts ? theme.parts.flatMap(litIn) : lit[theme.index]);
  const group = (theme) => ({ name: theme.name, colour: colourOf(theme), members: litIn(theme) });
  const withLight = (themes) => themes.filter((theme) => (theme.parts ?? [theme]).some(({ index }) => lit[index].length));
  const faded = ALL.filter((index) => !matches[index] || !isInScope(themeOf(index)));
  map.show({
    x: documents.x,
    y: documents.y,
    title: `${report.title}: themes`,
    groups: [{ faded: true, members: faded }, ...withLight(state.broad === null ? broad : fine).map(group)],
    names: (zoom) => withLight(state.broad === null && zoom < FINE_NAMES_ZOOM ? broad : fine).map(({ anchor }) => anchor),
    picked: state.document,
    view: state.view,
    describe: (index) => [themeOf(index).name, snippet(index)],
    onPick: (index) => update({ document: index }),
    onView: (view) => update({ view }),
  });
}

/** Text, with the words of the search marked. */
function marked(text) {
  const words = queryWords().map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  if (!words.length) return [text];
  return text.split(new RegExp(`(${words.join("|")})`, "i")).map((part, at) => (at % 2 ? element("mark", {}, part) : part));
}

/** The start of a text, or the place where the search found it. */
function snippet(index) {
  if (!documents.text) return labelsOf(index).join(", ") || "A document";
  const start = Math.max(0, haystack[index].indexOf(queryWords()[0] ?? "") - 30);
  const text = documents.text[index];
  return `${start ? "…" : ""}${text.slice(start, start + 200)}${text.length > start + 200 ? "…" : ""}`.toWellFormed();
}

function documentRows(indices, place) {
  return indices.map((index) => {
    const onclick = () => {
      update({ document: index });
      if (place === "reader") find("#reader").focus({ preventScroll: true }); // this button is gone
      find("#reader").scrollIntoView({ block: "nearest" });
    };
    const properties = { id: `${place}-${index}`, className: "row document", ariaPressed: index === state.document, onclick };
    const colour = place === "reader" && dot(colourOf(themeOf(index)));
    return element("li", {}, element("button", properties, colour, element("span", { dir: "auto" }, ...marked(snippet(index)))));
  });
}

/** The first few, and a button for more. */
function documentList(indices, place) {
  const onclick = () => update({ listed: state.listed * 3 });
  const rest = indices.length - state.listed;
  const more = rest > 0 && element("button", { id: `${place}-more`, className: "row more", onclick }, `${number(rest)} more`);
  return element("ul", {}, ...documentRows(indices.slice(0, state.listed), place), more && element("li", {}, more));
}

function themeRow(theme, id, choice, isOpen) {
  const found = matching(theme).length;
  const size = isFiltered() ? `${number(found)} of ${number(theme.members.length)}` : number(theme.size);
  const onclick = () => update({ ...choice, listed: LISTED, document: null });
  const properties = { id, className: `row ${found ? "" : "dim"}`, ariaExpanded: isOpen, onclick };
  return element("button", properties, dot(colourOf(theme)), element("span", { dir: "auto" }, theme.name), small(size));
}

function drawThemes() {
  const documentsOf = (theme) => documentList(bestFirst(matching(theme)), "list");
  const fineItem = (theme) => {
    const isOpen = theme.index === state.fine;
    const row = themeRow(theme, `fine-${theme.index}`, { fine: isOpen ? null : theme.index }, isOpen);
    return element("li", {}, row, isOpen && documentsOf(theme));
  };
  const broadItem = (theme) => {
    const isOpen = theme.index === state.broad;
    const row = themeRow(theme, `broad-${theme.index}`, { broad: isOpen ? null : theme.index, fine: null }, isOpen);
    const inside = theme.parts.length > 1 ? element("ul", {}, ...theme.parts.map(fineItem)) : isOpen && documentsOf(theme);
    return element("li", { className: isOpen ? "" : "closed" }, row, inside); // on paper, none is closed
  };
  find("#themes ul").replaceChildren(...broad.map(broadItem));
}

const heading = (text) => element("h3", {}, text);
const paragraph = (className, ...children) => element("p", { className, dir: "auto" }, ...children);

function documentParts(index) {
  const theme = themeOf(index);
  const parent = broad[theme.parent];
  const choice = { broad: parent.index, fine: parent.parts.length > 1 ? theme.index : null };
  return [
    element("h2", {}, documents.id ? `Document ${documents.id[index]}` : "A document"),
    themeRow(theme, "reader-theme", choice, null),
    small([`fit ${(documents.fit[index] / 100).toFixed(2)}`, ...labelsOf(index)].join(" · ")),
    documents.text && paragraph("text", ...marked(documents.text[index])),
    documents.nearest[index].length && heading("Nearest documents"),
    element("ul", {}, ...documentRows(documents.nearest[index], "reader")),
  ];
}

function themeParts(theme) {
  return [
    element("h2", { dir: "auto" }, theme.name),
    small(`${counted(theme.size, "document")} · ${percent(theme.size / report.total)}`),
    heading("Distinctive words"),
    paragraph("", theme.words.join(", ")),
    heading("Typical documents"),
    element("ul", {}, ...documentRows(theme.typical, "reader")),
  ];
}

function readerParts(lit) {
  if (state.document !== null) return documentParts(state.document);
  if (isFiltered()) return [element("h2", {}, "Documents found"), documentList(bestFirst(lit), "reader")];
  if (state.broad !== null) return themeParts(fine[state.fine] ?? broad[state.broad]);
  const help = "Choose a theme, or a point to read it. Zoom in for finer themes. On the map, arrow keys go through the documents.";
  return [paragraph("hint", help)];
}

function labelRow({ name, size, counts, fine: themes }, row) {
  const parts = themes.map((index, at) => ({ theme: fine[index], count: counts[at] }));
  const bar = parts.toSorted((a, b) => a.theme.parent - b.theme.parent).map(({ theme, count }) =>
    element("span", {
      style: `flex: ${count}; background: ${broad[theme.parent].colour}`,
      title: `${theme.name}: ${number(count)}`,
      hidden: count < size / 100,
    }),
  );
  const most = parts.toSorted((a, b) => b.count - a.count).filter(({ count }, at) => !at || count >= size / 10).slice(0, 3);
  const onclick = () => {
    update({ ...NOTHING_CHOSEN, label: state.label === name ? null : name });
    find("#finder").scrollIntoView({ block: "nearest" });
  };
  return element(
    "tr",
    {},
    element("th", {}, element("button", { id: `label-${row}`, className: "row", onclick }, name)),
    element("td", {}, number(size)),
    element("td", {}, element("div", { className: "shares" }, ...bar)),
    element("td", {}, ...textLines(most.map(({ theme, count }) => `${percent(count / size)} ${theme.name}`))),
  );
}

function draw() {
  currentMatches();
  drawMap();
  const { view, ...chosen } = state;
  if (!isStale(find("#themes"), chosen)) return;
  const lit = fine.filter(isInScope).flatMap(matching);
  const isChosen = isFiltered() || state.broad !== null;
  if (find("#query").value !== state.query) find("#query").value = state.query;
  find("#status").textContent = isChosen
    ? `${number(lit.length)} of ${counted(ALL.length, "document")} lit${state.label === null ? "" : `, with the label ${state.label}`}`
    : "";
  find("#clear").hidden = !isChosen;
  report.labels.forEach(({ name }, row) => (find(`#label-${row}`).ariaPressed = name === state.label));
  drawThemes();
  find("#reader").replaceChildren(...readerParts(lit).filter(Boolean));
}

function whatItHolds() {
  const isSample = ALL.length < report.placed;
  const which = isSample ? `a sample of ${number(ALL.length)} of the documents` : "every document that has a theme";
  const texts = report.excerpt ? `the first ${number(report.excerpt)} characters` : "the whole text";
  return [
    documents.text
      ? `This file holds the id and ${texts} of ${which}, and the search looks in those.`
      : `This file holds no texts or ids: only the themes' words, and a point for ${which}.`,
    documents.labels && "It also holds their labels, which played no part in finding the themes.",
    isSample && "Sizes count all the documents.",
    report.placed < report.total && `Without a known word, and so without a theme: ${counted(report.total - report.placed, "document")}.`,
    "Near points are alike, but long distances mean little.",
  ].filter(Boolean).join(" ");
}

document.title = `${report.title} · docvecs themes`;
find("#title").textContent = report.title;
find("#counts").textContent = [
  counted(report.total, "document"),
  ALL.length < report.placed && `the map shows a sample of ${number(ALL.length)}`,
  counted(broad.length, "broad theme"),
  counted(fine.length, "fine theme"),
].filter(Boolean).join(" · ");
find("#holds").textContent = whatItHolds();
find("#map").append(map.node);
find("#query").placeholder = documents.text ? "Find words" : "Find a theme's words or a label";
find("#query").oninput = ({ target }) => update({ query: target.value, document: null, listed: LISTED });
find("#clear").onclick = () => (update(NOTHING_CHOSEN), find("#broad-0").focus({ preventScroll: true }));
find("#labels").hidden = !report.labels.length;
find("#labels .hint").textContent =
  `${report.labelCount > report.labels.length ? `The ${report.labels.length} commonest of ${number(report.labelCount)}. ` : ""}Choose one to light up its documents.`;
fillTable(
  find("#labels"),
  ["label", "documents", "shares", "mostly in"].map((title) => element("th", {}, title)),
  report.labels.map(labelRow),
);
start(NOTHING_CHOSEN, draw);
