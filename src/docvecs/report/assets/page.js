// Shows one corpus at a time, since scores on different corpora cannot be compared.

const listItems = (lines) => lines.map((line) => element("li", {}, line));

function drawEntries(board) {
  const parts = [drawLeaderboard, drawSettings, drawWords];
  for (const draw of [...parts, drawDifferences, drawPrecision, drawTime, drawSweep, drawTraining]) draw(board);
}

function showBoard(board) {
  tabs.forEach((tab, index) => (tab.ariaPressed = report.boards[index] === board));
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
  find("#every").onchange = () => drawEntries(board);
  find("main").classList.toggle("crowded", byModel(board.entries).length > 6); // room for the legends
  drawExports(board);
  drawEntries(board);
  drawMaps(board);
}

const tabs = report.boards.map((board) => element("button", { onclick: () => showBoard(board) }, board.title));
find("#corpora").append(...tabs);
find("#corpora").hidden = tabs.length < 2;
find("#every").checked = report.every;
find("#skipped").hidden = !report.skipped.length;
find("#skipped summary").textContent = `${counted(report.skipped.length, "folder")} skipped`;
find("#skipped ul").append(...listItems(report.skipped));
addEventListener("scroll", () => (find("#tooltip").hidden = true));
showBoard(report.boards[0]);
