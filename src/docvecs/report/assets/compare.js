// Shows one corpus at a time, since scores on different corpora cannot be compared.

const listItems = (lines) => lines.map((line) => element("li", {}, line));

const PARTS = [
  drawHeading, drawLeaderboard, drawSettings, drawWords, drawMaps,
  drawDifferences, drawPrecision, drawTime, drawValidation, drawSweep, drawTraining,
];

function drawHeading(board) {
  tabs.forEach((tab, index) => (tab.ariaPressed = index === state.board));
  document.title = `${board.title} · docvecs compare`;
  find("#title").textContent = board.title;
  find("#counts").textContent = [
    board.documents && counted(board.documents, "document"),
    counted(byModel(board.entries).length, "model"),
    counted(board.entries.flatMap(({ seeds }) => seeds).length, "run"),
    report.skipped.length && `${counted(report.skipped.length, "folder")} skipped (see the foot of the page)`,
  ].filter(Boolean).join(" · ");
  find("#verdict").textContent = board.verdict;
  find("#notes").replaceChildren(...listItems([...board.notes, ...board.map.notes]));
  find("#every-label").hidden = !board.entries.some(({ outdone }) => outdone);
  find("#every").checked = state.every;
  find("main").classList.toggle("crowded", byModel(board.entries).length > 6); // room for the legends
}

const tabs = report.boards.map(({ title }, board) =>
  element("button", { onclick: () => update({ board, document: null }) }, title),
);
find("#corpora").append(...tabs);
find("#corpora").hidden = tabs.length < 2;
find("#every").onchange = ({ target }) => update({ every: target.checked });
find("#skipped").hidden = !report.skipped.length;
find("#skipped summary").textContent = `${counted(report.skipped.length, "folder")} skipped`;
find("#skipped ul").append(...listItems(report.skipped));
start(
  {
    board: 0, every: report.every, sort: "rank", reversed: false, rescale: true,
    menus: {}, zooms: {}, hidden: [], label: null, document: null, panel: 0,
  },
  () => PARTS.forEach((draw) => draw(report.boards[state.board])),
);
