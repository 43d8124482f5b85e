// The charts. A model has one colour throughout, and its outdone settings are faint.

const FAINT = 0.35;
const MAX_INTERVALS = 14;
const MAX_TICKS = 8; // more values than this come from a search, and a line through them is noise

const scoreLine = (entry, { key, title }) => `${title} ${entry.scores[key].text.slice(0, 2).join(" ")}`;
const rounded = (value) => Number(value.toPrecision(4));

/** Logarithmic if the values span a wide range. */
function scaleFor(values) {
  const span = Math.min(...values) > 0 ? Math.max(...values) / Math.min(...values) : 0;
  return span < 20 ? {} : { type: "log", dtick: span < 200 ? "D2" : 1, minorloglabels: "complete", tickformat: "~g" };
}

/** A trace for some entries of one model. They share the legend's item of the model's first trace. */
function modelTrace(entry, isFirst, trace) {
  const color = colourOf(entry);
  return {
    name: entry.model,
    legendgroup: entry.model,
    showlegend: isFirst,
    opacity: isFirst ? 1 : FAINT,
    marker: { color, size: isFirst ? 9 : 7 },
    line: { color, width: isFirst ? 2 : 1 },
    ...trace,
  };
}

function scoreTrace(entries, isFirst, metric, x, trace) {
  const scores = entries.map((entry) => entry.scores[metric.key]);
  return modelTrace(entries[0], isFirst, {
    mode: "markers",
    x: entries.map(x),
    y: scores.map(({ mean }) => mean),
    error_y: { array: scores.map(({ sd }) => sd), color: colourOf(entries[0]), thickness: 1, width: 3 },
    ...trace,
  });
}

function curveTraces(entries, curveOf) {
  return entries.map((entry) => {
    const isFirst = entries.find((other) => other.model === entry.model) === entry;
    const { describe, ...curve } = curveOf(entry);
    const opacity = entry.outdone ? FAINT : 1;
    return modelTrace(entry, isFirst, { mode: "lines", opacity, ...curve, describe: (at) => [entry.name, describe(at)] });
  });
}

/** Lists of entries, one for each model, each with the best first. */
const byModel = (entries) =>
  unique(entries.map(({ model }) => model)).map((model) => entries.filter((entry) => entry.model === model));

const qualities = (board) => board.metrics.filter(({ key }) => key !== "time/fit");

function chooseMetric(parent, board, metrics) {
  const options = metrics.map(({ key, title }) => [key, title]);
  const initial = metrics.find(({ key }) => key === board.headline) ?? metrics[0];
  const chosen = choose(parent.querySelector("[aria-label=Score]"), options, initial.key);
  return metrics.find(({ key }) => key === chosen);
}

function drawDifferences(board) {
  const metrics = board.metrics.filter(({ key }) => board.entries.some((entry) => entry.differences[key]));
  const parent = section("differences", metrics.length);
  if (!parent) return;
  const { key, title } = chooseMetric(parent, board, metrics);
  const [leader] = board.entries;
  const candidates = byModel(board.entries).length < 2 ? board.entries : shownEntries(board);
  const entries = [leader, ...candidates.filter((entry) => entry.differences[key])].slice(0, MAX_INTERVALS);
  const cut = candidates.length > MAX_INTERVALS ? ` for the first ${MAX_INTERVALS}` : "";
  parent.querySelector(".hint").textContent = `Paired 95% intervals${cut}. Hollow: it includes zero.`;
  const traces = entries.map((entry, row) => {
    const { mean = 0, high = 0, clear = true, text = ["rank 1"] } = entry.differences[key] ?? {};
    const color = colourOf(entry);
    return {
      mode: "markers",
      x: [mean],
      y: [-row],
      error_x: { array: [high - mean], color, thickness: 1.5, width: 3, visible: entry !== leader },
      marker: { size: 9, color: clear ? color : "white", line: { color, width: 1.5 }, symbol: row ? "circle" : "diamond" },
      describe: () => [entry.name, text.join(" ")],
    };
  });
  // The rank tells rows apart, even where a long setting is cut.
  const labels = entries.map((entry) => [
    `${entry.ranked ? `${candidates.indexOf(entry) + 1}. ` : ""}${entry.model}`,
    ...(entry.swept.match(/\S.{0,25}(?= |$)|\S+/g) ?? []),
  ]);
  const short = (line) => literal(line.length > 26 ? `${line.slice(0, 12)}…${line.slice(-13)}` : line);
  const rowHeight = 6 + 14 * Math.max(...labels.map((lines) => lines.length));
  parent.querySelector(".plot").style.minHeight = `${entries.length * rowHeight + 80}px`;
  plot(parent, traces, {
    showlegend: false,
    xaxis: { title: `${title}, minus that of rank 1`, zeroline: true, zerolinecolor: "#5d6878" },
    yaxis: {
      tickvals: entries.map((_, row) => -row), ticktext: labels.map((lines) => lines.map(short).join("<br>")),
      ticklabelstandoff: 6, range: [0.5 - entries.length, 0.5], fixedrange: true, showline: false,
    },
  });
}

function drawPrecision(board) {
  const entries = shownEntries(board).filter(({ curve }) => curve.recall);
  const parent = section("precision", entries.length);
  if (!parent) return;
  const traces = curveTraces(entries, ({ curve: { recall, precision } }) => ({
    x: recall,
    y: precision,
    describe: (at) => `precision ${rounded(precision[at])} at recall ${rounded(recall[at])}`,
  }));
  plot(parent, traces, {
    xaxis: { title: "recall", ...scaleFor(entries[0].curve.recall) },
    yaxis: { title: `${board.split} precision` },
  });
}

function drawTraining(board) {
  const shown = shownEntries(board);
  const names = unique(shown.flatMap(({ history }) => Object.keys(history))).filter((name) => name !== "epoch");
  const parent = section("training", names.length);
  if (!parent) return;
  const options = names.map((name) => [name, name.replace("train/", "")]);
  const name = choose(parent.querySelector("select"), options);
  const rescale = parent.querySelector("input");
  rescale.checked = state.rescale;
  rescale.onchange = () => update({ rescale: rescale.checked });
  const traces = curveTraces(shown.filter(({ history }) => history[name]), ({ history: { epoch, [name]: values } }) => {
    const known = values.filter((value) => value !== null);
    const [low, high] = [Math.min(...known), Math.max(...known)];
    return {
      x: epoch,
      y: values.map((value) => (state.rescale && value !== null ? (value - low) / (high - low || 1) : value)),
      describe: (at) => `${name} ${values[at]} at epoch ${rounded(epoch[at])}`,
    };
  });
  plot(parent, traces, {
    xaxis: { title: "epoch" },
    yaxis: { title: name.replace("train/", "") + (state.rescale ? ", rescaled to 0–1" : "") },
  });
}

function drawValidation(board) {
  const shown = shownEntries(board);
  const keys = unique(shown.flatMap(({ validation }) => Object.keys(validation))).filter(
    (key) => key !== "epoch" && !/_(documents|std)$/.test(key),
  );
  const parent = section("validation", keys.length);
  if (!parent) return;
  const titleOf = (key) => report.scoreTitles[key] ?? key;
  const initial = keys.includes(board.criterion) ? board.criterion : keys[0];
  const key = choose(parent.querySelector("select"), keys.map((key) => [key, titleOf(key)]), initial);
  const traces = curveTraces(shown.filter(({ validation }) => validation[key]), (entry) => {
    const { epoch, [key]: values } = entry.validation;
    return {
      mode: "lines+markers",
      x: epoch,
      y: values,
      connectgaps: true,
      marker: { color: colourOf(entry), size: epoch.map((_, at) => (at < epoch.length - 1 ? 5 : 10)), opacity: 1 },
      describe: (at) => `${titleOf(key)} ${rounded(values[at])} at epoch ${rounded(epoch[at])}`,
    };
  });
  plot(parent, traces, { xaxis: { title: "epoch", rangemode: "tozero" }, yaxis: { title: titleOf(key) } });
}

function drawTime(board) {
  const time = board.metrics.find(({ key }) => key === "time/fit");
  const parent = section("time", time && qualities(board).length);
  if (!parent) return;
  const metric = chooseMetric(parent, board, qualities(board));
  const entries = board.entries.filter(({ scores }) => scores[metric.key] && scores[time.key]);
  const seconds = (entry) => entry.scores[time.key].mean;
  const traces = byModel(entries).flatMap((rivals) =>
    [rivals.filter(({ outdone }) => !outdone), rivals.filter(({ outdone }) => outdone)]
      .filter((group) => group.length)
      .map((group) =>
        scoreTrace(group, !group[0].outdone, metric, seconds, {
          describe: (at) => [group[at].name, scoreLine(group[at], metric), scoreLine(group[at], time)],
        }),
      ),
  );
  plot(parent, traces, {
    xaxis: { title: time.title, rangemode: "tozero", ...scaleFor(entries.map(seconds)) },
    yaxis: { title: metric.title },
  });
}

function drawSweep(board) {
  const parent = section("sweep", board.swept.length && qualities(board).length);
  if (!parent) return;
  const key = choose(parent.querySelector("select"), board.swept.map((key) => [key, key]));
  const metric = chooseMetric(parent, board, qualities(board));
  const entries = board.entries.filter(({ settings, scores }) => key in settings && scores[metric.key]);
  const texts = unique(entries.map(({ settings }) => settings[key]));
  const isNumeric = texts.every((text) => Number.isFinite(Number(text)));
  texts.sort((a, b) => (isNumeric ? a - b : a.localeCompare(b, "en", { numeric: true })));
  const place = (text) => (isNumeric ? Number(text) : texts.indexOf(text));
  const x = ({ settings }) => place(settings[key]);
  const traces = byModel(entries).flatMap((rivals) => {
    const best = rivals.filter((entry) => rivals.find((other) => x(other) === x(entry)) === entry);
    return [best.sort((a, b) => x(a) - x(b)), rivals.filter((entry) => !best.includes(entry))]
      .filter((group) => group.length)
      .map((group) =>
        scoreTrace(group, group === best, metric, x, {
          mode: group === best && best.length <= MAX_TICKS ? "lines+markers" : "markers",
          describe: (at) => [group[at].name, scoreLine(group[at], metric)],
        }),
      );
  });
  const scale = isNumeric ? scaleFor(texts.map(Number)) : {};
  const ticks = { tickmode: "array", tickvals: texts.map(place), ticktext: texts.map(literal) };
  plot(parent, traces, {
    xaxis: { title: key, ...scale, ...(isNumeric && texts.length > MAX_TICKS ? { tickformat: "~g" } : ticks) },
    yaxis: { title: metric.title },
  });
}
