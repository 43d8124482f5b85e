// A map of documents on a canvas, for mouse, touch and keyboard. It keeps no choice: it shows a scene, and reports.

const GRID = 9999; // points have whole coordinates up to this
const WHOLE_VIEW = { zoom: 1, x: GRID / 2, y: GRID / 2 };
const MAX_ZOOM = 200;
const FADED = "#e4e8ee";
const ARROWS = { ArrowLeft: ["x", -1], ArrowRight: ["x", 1], ArrowUp: ["y", -1], ArrowDown: ["y", 1] };

const clamped = (value, low, high) => Math.min(Math.max(value, low), high);

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  // XML cannot hold control characters.
  for (const child of children) made.append(typeof child === "string" ? child.replace(/\p{Cc}/gu, " ") : child);
  return made;
}

/**
 * A scene has: `x` and `y` for each document; `groups` of { name, colour, members, faded }; `title`; `picked`, a
 * document's index; `view`; `describe(index)`; `onPick(index or null)`; `onView(view)`; and it may have `names(zoom)`,
 * a list of { text, x, y } with the weightiest first.
 */
class PointMap {
  constructor(id) {
    this.canvas = element("canvas", {
      id,
      tabIndex: 0,
      role: "application",
      ariaLabel: "Map of documents. Arrow keys go through them, plus and minus zoom, and Shift with an arrow moves.",
      onkeydown: (event) => this.#key(event) && event.preventDefault(),
      onpointerdown: (event) => this.#press(event),
      onpointermove: (event) => (this.#pointers.has(event.pointerId) ? this.#drag(event) : this.#hover(event)),
      onpointerup: (event) => this.#pointers.delete(event.pointerId),
      onpointercancel: (event) => this.#pointers.delete(event.pointerId),
      onpointerleave: hideTooltip,
      onclick: (event) => this.#travelled < 8 && this.scene.onPick(this.#nearest(event, 22)),
      onwheel: (event) => this.#wheel(event),
    });
    const tool = (text, title, onclick) => element("button", { title, ariaLabel: title, onclick }, text);
    const tools = element(
      "div",
      { className: "tools" },
      tool("+", "Zoom in", () => this.#zoom(2)),
      tool("−", "Zoom out", () => this.#zoom(1 / 2)),
      tool("all", "Show the whole map", () => this.scene.onView(WHOLE_VIEW)),
      tool("SVG", "Save as SVG", () => download(`${fileName(this.scene.title, "map")}.svg`, this.#svg())),
    );
    this.node = element("div", { className: "map" }, this.canvas, tools);
    new ResizeObserver(() => this.scene && this.#paint()).observe(this.canvas);
  }

  #pointers = new Map();
  #travelled = 0;
  #frame;

  show(scene) {
    this.scene = { ...scene, view: scene.view ?? WHOLE_VIEW };
    this.canvas.style.touchAction = this.scene.view.zoom > 1 ? "none" : "pan-y"; // until then, a finger scrolls the page
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#paint());
  }

  get #scale() {
    return ((Math.min(this.canvas.clientWidth, this.canvas.clientHeight) - 20) / GRID) * this.scene.view.zoom;
  }

  /** A function from a place on the grid to the canvas's [left, top]. */
  get #place() {
    const [scale, { x, y }, { clientWidth, clientHeight }] = [this.#scale, this.scene.view, this.canvas];
    return (atX, atY) => [clientWidth / 2 + (atX - x) * scale, clientHeight / 2 + (atY - y) * scale];
  }

  /** Where a document is on the canvas. */
  position(index) {
    return this.#place(this.scene.x[index], this.scene.y[index]);
  }

  get #lit() {
    return this.scene.groups.filter(({ faded }) => !faded).flatMap(({ members }) => members);
  }

  /** What is in view, for the canvas and the SVG alike: the faded points first, and the names that have room. */
  #picture() {
    const [{ x, y, groups, names, view }, place] = [this.scene, this.#place];
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const isInside = ([left, top]) => left > -5 && top > -5 && left < width + 5 && top < height + 5;
    const layers = groups
      .toSorted((a, b) => !a.faded - !b.faded)
      .map(({ colour, members, faded }) => ({
        faded,
        colour: faded ? FADED : colour,
        points: members.map((member) => place(x[member], y[member])).filter(isInside),
      }));
    const radiusAmong = (some) => {
      const count = some.reduce((sum, { points }) => sum + points.length, 0);
      return clamped(0.25 * Math.sqrt((width * height) / count) ** 0.85, 0.9, 3.5);
    };
    const radii = [radiusAmong(layers), radiusAmong(layers.filter(({ faded }) => !faded))];
    for (const layer of layers) layer.radius = radii[layer.faded ? 0 : 1];

    const context = this.canvas.getContext("2d");
    context.font = `600 12px ${FONT}`;
    const captions = [];
    for (const { text, ...at } of names?.(view.zoom) ?? []) {
      const [[centre, middle], half] = [place(at.x, at.y), context.measureText(text).width / 2 + 4];
      const left = clamped(centre, half, width - half);
      const isFree = (top) =>
        captions.every((other) => Math.abs(other.top - top) >= 16 || Math.abs(other.left - left) >= other.half + half);
      const top = [0, 16, -16, 28, -28].map((nudge) => middle + nudge).find(isFree);
      if (isInside([centre, middle]) && top !== undefined) captions.push({ text, left, top, half });
    }
    return { width, height, layers, captions };
  }

  #paint() {
    if (!this.canvas.clientWidth) return;
    const { width, height, layers, captions } = this.#picture();
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = this.canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    const circle = (left, top, radius) => (context.beginPath(), context.arc(left, top, radius, 0, 2 * Math.PI));
    context.globalAlpha = 0.85;
    for (const { colour, points, radius } of layers) {
      context.fillStyle = colour;
      for (const [left, top] of points) {
        // Squares are several times quicker to draw, and at this size look the same.
        if (radius < 1.6) context.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
        else circle(left, top, radius), context.fill();
      }
    }
    Object.assign(context, { globalAlpha: 1, font: `600 12px ${FONT}`, textAlign: "center", textBaseline: "middle" });
    Object.assign(context, { fillStyle: "#1b2330", strokeStyle: "#ffffffe0", lineWidth: 4, lineJoin: "round" });
    for (const { text, left, top } of captions) {
      context.strokeText(text, left, top);
      context.fillText(text, left, top);
    }
    if (this.scene.picked === null) return;
    circle(...this.position(this.scene.picked), 7);
    context.stroke();
    Object.assign(context, { strokeStyle: "#1b2330", lineWidth: 2 }).stroke();
  }

  /** With a title and a legend, so that it stands alone. */
  #svg() {
    const { width, height, layers, captions } = this.#picture();
    const { title, groups } = this.scene;
    const legend = groups.filter(({ name, faded }) => name && !faded);
    const context = this.canvas.getContext("2d");
    const widest = (texts) => Math.max(0, ...texts.map((text) => context.measureText(text).width));
    const size = {
      width: Math.max(width + 40 + widest(legend.map(({ name }) => name)), 20 + widest([title])),
      height: 30 + Math.max(height, 18 * legend.length),
    };
    const circle = (cx, cy, r, more) => svgElement("circle", { cx: cx.toFixed(1), cy: cy.toFixed(1), r, ...more });
    const halo = { "text-anchor": "middle", "font-weight": 600, stroke: "white", "stroke-width": 4, "paint-order": "stroke" };
    const points = layers.map(({ colour, points, radius }) => {
      const group = svgElement("g", { fill: colour, "fill-opacity": 0.85 });
      for (const [left, top] of points) group.append(circle(left, top, radius.toFixed(1)));
      return group;
    });
    const svg = svgElement(
      "svg",
      { ...size, "font-family": FONT, "font-size": 12 },
      svgElement("rect", { ...size, fill: "white" }),
      svgElement("text", { x: 10, y: 20, "font-weight": 600 }, title),
      svgElement(
        "svg",
        { y: 30, width, height },
        ...points,
        ...captions.map(({ text, left, top }) => svgElement("text", { x: left, y: top + 4, ...halo }, text)),
      ),
      ...legend.flatMap(({ name, colour }, row) => [
        circle(width + 14, 39 + 18 * row, 4.5, { fill: colour }),
        svgElement("text", { x: width + 25, y: 43 + 18 * row }, name),
      ]),
    );
    return new XMLSerializer().serializeToString(svg);
  }

  /** From the canvas's middle. */
  #offset({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  }

  /** The document that is lit and nearest to the pointer, within some pixels; or null. */
  #nearest(event, reach) {
    const [{ x, y, view }, scale, [right, down]] = [this.scene, this.#scale, this.#offset(event)];
    const [atX, atY] = [view.x + right / scale, view.y + down / scale];
    let [nearest, least] = [null, (reach / scale) ** 2];
    for (const index of this.#lit) {
      const distance = (x[index] - atX) ** 2 + (y[index] - atY) ** 2;
      if (distance < least) [nearest, least] = [index, distance];
    }
    return nearest;
  }

  #hover(event) {
    const index = this.#nearest(event, 10);
    this.canvas.style.cursor = index === null ? "" : "pointer";
    if (index === null) hideTooltip();
    else showTooltip(this.scene.describe(index), event);
  }

  /** Zoom by a factor, and move what was at one offset from the middle to another. */
  #zoom(factor, from = [0, 0], to = from) {
    const { view } = this.scene;
    const zoom = clamped(view.zoom * factor, 1, MAX_ZOOM);
    const [before, after] = [this.#scale, (this.#scale * zoom) / view.zoom];
    const [x, y] = [view.x, view.y].map((at, axis) => clamped(at + from[axis] / before - to[axis] / after, 0, GRID));
    hideTooltip();
    this.scene.onView(zoom > 1 ? { zoom, x, y } : WHOLE_VIEW);
  }

  /** The wheel scrolls the page until the map has the focus. A pinch on a touchpad comes with Ctrl. */
  #wheel(event) {
    if (!event.ctrlKey && document.activeElement !== this.canvas) return;
    event.preventDefault();
    this.#zoom(2 ** -clamped(event.deltaY / 200, -0.5, 0.5), this.#offset(event));
  }

  #press(event) {
    if (event.button) return;
    if (event.isPrimary) this.#travelled = 0;
    this.#pointers.set(event.pointerId, this.#offset(event));
    this.canvas.setPointerCapture(event.pointerId);
    hideTooltip();
  }

  #drag(event) {
    const grip = () => {
      const [[x1, y1], [x2, y2] = [x1, y1]] = this.#pointers.values();
      return { middle: [(x1 + x2) / 2, (y1 + y2) / 2], span: Math.hypot(x1 - x2, y1 - y2) || 1 };
    };
    const before = grip();
    this.#pointers.set(event.pointerId, this.#offset(event));
    const after = grip();
    this.#travelled += Math.hypot(...after.middle.map((at, axis) => at - before.middle[axis]));
    this.#zoom(after.span / before.span, before.middle, after.middle);
  }

  /** Whether the key was one of the map's. */
  #key({ key, shiftKey, ctrlKey, altKey, metaKey }) {
    if (ctrlKey || altKey || metaKey) return false;
    const [axis, step] = ARROWS[key] ?? [];
    if (axis && shiftKey) this.#zoom(1, axis === "x" ? [60 * step, 0] : [0, 60 * step], [0, 0]);
    else if (axis) this.#step(this.scene[axis], step);
    else if (key === "+" || key === "=") this.#zoom(2);
    else if (key === "-") this.#zoom(1 / 2);
    else if (key === "Escape") this.scene.onPick(null);
    else return false;
    return true;
  }

  /** Pick the next document along an axis, which reaches every one. The view follows if it must. */
  #step(coordinates, step) {
    const order = this.#lit.sort((a, b) => step * (coordinates[a] - coordinates[b] || a - b));
    if (!order.length) return;
    const next = order[(order.indexOf(this.scene.picked) + 1) % order.length];
    const [left, top] = this.position(next);
    if (left < 0 || top < 0 || left > this.canvas.clientWidth || top > this.canvas.clientHeight) {
      this.scene.onView({ ...this.scene.view, x: this.scene.x[next], y: this.scene.y[next] });
    }
    this.scene.onPick(next);
  }
}
