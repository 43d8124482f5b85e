// The leaderboard, the settings and the nearest words.

function fillTable(parent, header, rows) {
  const head = element("thead", {}, element("tr", {}, ...header));
  parent.querySelector("table").replaceChildren(head, element("tbody", {}, ...rows));
}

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
      ...(entries.some((entry) => entry.differences[metric.key]) ? [differenceColumn(metric)] : []),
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

function differenceColumn({ key, title }) {
  const cell = (entry) => {
    const { text: [mean, interval] = ["–"], clear } = entry.differences[key] ?? {};
    return element("td", { className: clear ? "" : "unclear" }, mean, small(interval));
  };
  return { title: title.replace("test", "Δ"), value: (entry) => entry.differences[key]?.mean, cell };
}

function drawLeaderboard(board, sortedBy = 0, reversed = false) {
  const parent = find("#leaderboard");
  const entries = shownEntries(board);
  const columns = leaderboardColumns(board, entries);
  const { value, lower = false } = columns[sortedBy];
  const ascending = lower !== reversed;
  const rows = [...entries].sort((first, second) => {
    const [a, b] = [value(first), value(second)];
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined); // gaps go last
    const order = typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b;
    return ascending ? order : -order;
  });
  const header = columns.map(({ title, hint = "" }, index) => {
    const onclick = () => {
      drawLeaderboard(board, index, index === sortedBy && !reversed);
      parent.querySelectorAll("th button")[index].focus();
    };
    const ariaSort = index === sortedBy ? (ascending ? "ascending" : "descending") : null;
    const [, split, name] = title.match(/^(val |test )?(.*)/);
    return element("th", { ariaSort }, element("button", { onclick, title: hint }, small(split), name));
  });
  fillTable(parent, header, rows.map((entry) => element("tr", {}, ...columns.map(({ cell }) => cell(entry)))));
  parent.querySelector(".hint").textContent = board.caption;
}

function drawExports(board) {
  const button = ([suffix, title]) => {
    const onclick = () => {
      const text = board.exports[suffix][find("#every").checked ? "every" : "picked"];
      const href = URL.createObjectURL(new Blob([text]));
      element("a", { href, download: `leaderboard${suffix}` }).click();
      URL.revokeObjectURL(href);
    };
    return element("button", { onclick, title: "Save this table" }, title);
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
  const options = entries.map((entry, index) => [index, entry.name]);
  const withTwoTables = Math.max(0, entries.findIndex((entry) => tablesOf(entry).length > 1));
  const entry = entries[choose(parent.querySelector("select"), options, () => drawWords(board), withTwoTables)];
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
