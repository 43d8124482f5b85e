// The leaderboard, the settings and the nearest words.

const entryHeading = (entry) => element("th", {}, dot(colourOf(entry)), entry.model, small(entry.swept));

/** Each column has a `value` to sort by, a `cell`, and `lower` if small values come first. */
function leaderboardColumns(board, entries) {
  const rank = (entry) => (entry.ranked ? entries.indexOf(entry) + 1 : undefined);
  const seeds = (entry) => entry.seeds.length;
  return [
    { title: "rank", lower: true, value: rank, cell: (entry) => element("td", {}, `${rank(entry) ?? "–"}`) },
    { title: "model", lower: true, value: (entry) => entry.name, cell: entryHeading },
    {
      title: "seeds",
      value: seeds,
      cell: (entry) => element("td", { title: entry.seeds.join(", ") }, `${seeds(entry)}`),
    },
    ...board.metrics.flatMap((metric) => [
      scoreColumn(metric, entries, metric.key === board.criterion),
      ...(entries.some((entry) => entry.differences[metric.key]) ? [differenceColumn(metric, board.entries[0])] : []),
    ]),
  ];
}

function scoreColumn({ key, title, lower }, entries, isCriterion) {
  const value = (entry) => entry.scores[key]?.mean;
  const values = entries.map(value).filter((mean) => mean !== undefined);
  const best = values.length > 1 ? (lower ? Math.min : Math.max)(...values) : NaN;
  const cell = (entry) => {
    const [mean, spread, paper] = entry.scores[key]?.text ?? ["–"];
    const className = `${value(entry) === best ? "best" : ""} ${isCriterion ? "criterion" : ""}`;
    return element("td", { className }, mean, small(spread), small(paper && `paper ${paper}`, "paper"));
  };
  return { title, lower, value, cell, hint: `${lower ? "Lower" : "Higher"} is better` };
}

function differenceColumn({ key, title, lower }, leader) {
  const cell = (entry) => {
    const { text: [mean, interval] = ["–"], clear } = entry.differences[key] ?? {};
    return element("td", { className: clear ? "" : "unclear" }, mean, small(interval));
  };
  const value = (entry) => (entry === leader ? 0 : entry.differences[key]?.mean);
  return { title: title.replace(/^\w+/, "Δ"), lower, value, cell };
}

function drawLeaderboard(board) {
  const parent = find("#leaderboard");
  const entries = shownEntries(board);
  const columns = leaderboardColumns(board, entries);
  const sortedBy = columns.find(({ title }) => title === state.sort) ?? columns[0];
  const reversed = sortedBy.title === state.sort && state.reversed;
  const { value, lower = false } = sortedBy;
  const ascending = lower !== reversed;
  const rows = [...entries].sort((first, second) => {
    const [a, b] = [value(first), value(second)];
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined); // gaps go last
    const order = typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b;
    return ascending ? order : -order;
  });
  const header = columns.map(({ title, hint = "" }, index) => {
    const onclick = () => update({ sort: title, reversed: title === sortedBy.title && !reversed });
    const ariaSort = title === sortedBy.title ? (ascending ? "ascending" : "descending") : null;
    const [, split, name] = title.match(/^(val |test )?(.*)/);
    return element("th", { ariaSort }, element("button", { id: `sort-${index}`, onclick, title: hint }, small(split), name));
  });
  fillTable(parent, header, rows.map((entry) => element("tr", {}, ...columns.map(({ cell }) => cell(entry)))));
  parent.querySelector(".hint").textContent = board.caption;
  drawExports(board, rows.map((entry) => entries.indexOf(entry)));
}

/** `order` has the places of the rows on screen among the rows by rank. */
function drawExports(board, order) {
  const button = ([suffix, title]) => {
    const { head, rows, tail } = board.exports[suffix][state.every ? "every" : "picked"];
    const text = () => [...head, ...order.map((at) => rows[at]), ...tail, ""].join("\n");
    const onclick = () => download(fileName(board.title, "leaderboard") + suffix, text());
    return element("button", { id: `save-${title}`, onclick, title: "Save this table" }, title);
  };
  const formats = { ".csv": "CSV", ".md": "Markdown", ".tex": "LaTeX" };
  find("#exports").replaceChildren(...Object.entries(formats).map(button));
}

function drawSettings(board) {
  const parent = section("settings", board.settings.length);
  if (!parent) return;
  const entries = shownEntries(board);
  const row = (key) =>
    element(
      "tr",
      { className: board.swept.includes(key) ? "swept" : "" },
      element("th", {}, key),
      ...entries.map((entry) => element("td", {}, entry.settings[key] ?? "–")),
    );
  const heading = (entry) => element("th", {}, dot(colourOf(entry)), entry.model);
  fillTable(parent, [element("th", {}, "setting"), ...entries.map(heading)], board.settings.map(row));
}

function drawWords(board) {
  const entries = shownEntries(board).filter((entry) => entry.words.length);
  const parent = section("words", entries.length);
  if (!parent) return;
  const tablesOf = (entry) => unique(entry.words.map(([table]) => table));
  const initial = entries.find((entry) => tablesOf(entry).length > 1) ?? entries[0];
  const entry = chooseEntry(parent.querySelector("select"), entries, initial);
  const neighbours = (table, word) => entry.words.find((row) => row[0] === table && row[1] === word)?.[2];
  const tables = tablesOf(entry);
  fillTable(
    parent,
    ["word", ...tables].map((title) => element("th", {}, title)),
    unique(entry.words.map(([, word]) => word)).map((word) =>
      element("tr", {}, element("th", {}, word), ...tables.map((table) => element("td", {}, neighbours(table, word)))),
    ),
  );
}
