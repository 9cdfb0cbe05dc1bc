// Draws the timeline, and the map of the whole run above it. The cost follows pixels, not slices.
"use strict";

const GUTTER = 176;
const RULER = 24;
const KERNEL_COLOURS = ["kernel", "kernel-2", "kernel-1", "kernel-3"];

/** @typedef {ReturnType<typeof penFor>} Surface */

/** The variable of the style sheet for each name. Kernels take turns, so that neighbours differ.
 * @param {Name[]} names */
function coloursOf(names) {
  let kernels = 0;
  return names.map((name) =>
    name?.kind === "kernel" ? KERNEL_COLOURS[kernels++ % KERNEL_COLOURS.length] : name?.kind,
  );
}

/** @param {CanvasRenderingContext2D} pen @param {string} text @param {number} room */
function fitted(pen, text, room) {
  if (pen.measureText(text).width <= room) return text;
  const isTooLong = (/** @type {number} */ i) =>
    pen.measureText(`${text.slice(0, i + 1)}…`).width > room;
  const length = firstPast(Math.min(text.length, Math.ceil(room / 3)), isTooLong);
  return length < 3 ? "" : `${text.slice(0, length)}…`;
}

/** For a narrow slice: `H→D` for a copy, and a kernel without its scope. @param {string} title */
function briefTitle(title) {
  return title
    .replace(/^(host|device)-to-(host|device)$/, (_, from, to) =>
      `${from[0]}→${to[0]}`.toUpperCase(),
    )
    .replace(/^(\w+::)+(?=\w)/, "");
}

/**
 * Visits what shows of a row: each slice that is a pixel wide, and for each other pixel the slices
 * that begin in it, with the part of it that they fill.
 * @param {Row} row @param {Span} span @param {number} width
 * @param {(slice: Slice, left: number, right: number, filled: number) => void} visit
 */
function eachVisible({ slices, busy }, span, width, visit) {
  const pixel = (span.end - span.begin) / width;
  let i = Math.max(0, firstPast(slices.length, (at) => slices[at].begin > span.begin) - 1);
  while (i < slices.length && slices[i].begin <= span.end) {
    const slice = slices[i];
    const [left, right] = [slice.begin, slice.end].map((time) => (time - span.begin) / pixel);
    if (right - left >= 1 || right < 0) {
      const filled = slice.busy / (slice.end - slice.begin);
      if (right > 0) visit(slice, Math.max(left, 0), Math.min(right, width), filled);
      i++;
      continue;
    }
    const limit = span.begin + (Math.floor(left) + 1) * pixel;
    let next = firstPast(slices.length, (at) => slices[at].begin >= limit, i + 1);
    if (next - 1 > i && slices[next - 1].end - slices[next - 1].begin >= pixel) next--;
    const half = (busy[i] + busy[next]) / 2;
    const typical = firstPast(next - 1, (at) => busy[at + 1] > half, i);
    visit(slices[typical], Math.floor(left), Math.floor(left) + 1, (busy[next] - busy[i]) / pixel);
    i = next;
  }
}

class Painter {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.run = timeline.run;
    this.colours = coloursOf(this.run.names);
    this.surface = penFor(timeline.canvas);
  }

  /** @param {Row} row */
  yOf(row) {
    return RULER + row.top - this.timeline.stage.scrollTop;
  }

  /** @param {string} colour @param {number} x @param {number} y @param {number} w @param {number} h */
  rectangle(colour, x, y, w, h) {
    this.surface.pen.fillStyle = this.surface.variable(colour);
    this.surface.pen.fillRect(x, y, w, h);
  }

  /** @param {string} colour @param {string} text @param {number} x @param {number} y @param {number} room */
  label(colour, text, x, y, room) {
    const { pen, variable } = this.surface;
    pen.fillStyle = variable(colour);
    pen.fillText(fitted(pen, text, room), x, y);
  }

  /** Marks a block of folded slices. @param {number} x @param {number} y @param {number} width */
  stripe(x, y, width) {
    this.surface.pen.globalAlpha = 0.45;
    for (let line = 2; line < ROW_HEIGHT - 1; line += 3)
      this.rectangle("card", x, y + line, width, 1);
  }

  /** @param {Row} row */
  drawSlices(row) {
    const { pen, width } = this.surface;
    const { view, matches } = this.timeline;
    const y = this.yOf(row);
    eachVisible(row, view, width - GUTTER, (slice, left, right, filled) => {
      const strength = matches && !matches.test(slice) ? 0.3 : 1;
      const room = right - left;
      pen.globalAlpha =
        strength * Math.min(slice.folded && room > 28 ? 0.55 : 1, 0.4 + 0.6 * filled);
      this.rectangle(
        this.colours[slice.name],
        GUTTER + left,
        y,
        room > (slice.folded ? 28 : 4) ? room - 1 : room,
        ROW_HEIGHT - 1,
      );
      if (slice.folded && room > 1) this.stripe(GUTTER + left, y, room);
      pen.globalAlpha = strength;
      if (room < 28) return;
      const title = this.timeline.titleOf(slice);
      const text = pen.measureText(title).width > room - 7 ? briefTitle(title) : title;
      this.label(slice.folded ? "ink" : "on-slice", text, GUTTER + left + 3, y + 9.5, room - 7);
    });
    pen.globalAlpha = 1;
  }

  /** @param {Row} row */
  drawMatches(row) {
    const { view, matches } = this.timeline;
    const matching = matches?.rows.get(row);
    if (!matching) return;
    eachVisible(matching, view, this.surface.width - GUTTER, (slice, left, right) => {
      if (right - left < 2)
        this.rectangle(this.colours[slice.name], GUTTER + left, this.yOf(row), 2, ROW_HEIGHT - 1);
    });
  }

  /** @param {Row} row */
  drawRow(row) {
    const { pen, width, variable } = this.surface;
    const box = {
      left: GUTTER,
      top: this.yOf(row) + 2,
      width: width - GUTTER,
      height: row.height - 3,
    };
    if (row.series)
      drawSeries(
        pen,
        row.series,
        this.timeline.view,
        box,
        row.series.peak,
        variable(memoryColour(row.track)),
      );
    this.drawSlices(row);
    this.drawMatches(row);
  }

  /** @param {Group} group */
  drawNames({ track, rows }) {
    const { pen, width, variable } = this.surface;
    const middle = (/** @type {Row} */ row) => this.yOf(row) + row.height / 2;
    const isProcess = track.kind === "process";
    const room = isProcess ? width - 16 : GUTTER - 22 - pen.measureText(rows[0].label).width;
    pen.textAlign = "right";
    for (const row of rows) this.label("dim", row.label, GUTTER - 8, middle(row), GUTTER / 2);
    pen.textAlign = "left";
    pen.font = `${isProcess ? 700 : 500} 11.5px ${variable("sans")}`;
    this.label(
      "ink",
      isProcess ? `${track.pid}  ${track.name}` : track.name,
      8,
      middle(rows[0]),
      room,
    );
    pen.font = `11px ${variable("sans")}`;
  }

  /** @param {Slice} from @param {Slice} to */
  drawArrow(from, to) {
    const { pen } = this.surface;
    const { timeline } = this;
    const limited = (/** @type {number} */ x) => Math.max(-1e4, Math.min(1e4, x));
    const x0 = limited(timeline.xOf(Math.min((from.begin + from.end) / 2, to.begin)));
    const x1 = limited(timeline.xOf(to.begin));
    const y0 = this.yOf(timeline.layout.rowOf(from)) + ROW_HEIGHT - 1;
    const y1 = this.yOf(timeline.layout.rowOf(to));
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.bezierCurveTo(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2, x1, y1 - 5);
    pen.stroke();
    this.triangle("ink", x1, y1 - 6, 3.5, 6);
  }

  /** Points down. @param {string} colour @param {number} x @param {number} y
   * @param {number} half @param {number} height */
  triangle(colour, x, y, half, height) {
    const { pen, variable } = this.surface;
    pen.fillStyle = variable(colour);
    pen.beginPath();
    pen.moveTo(x - half, y);
    pen.lineTo(x + half, y);
    pen.lineTo(x, y + height);
    pen.fill();
  }

  drawChoice() {
    const { pen, width, variable } = this.surface;
    const { timeline } = this;
    if (!timeline.choice) return;
    const left = Math.max(-2, timeline.xOf(timeline.choice.begin));
    const right = Math.min(width + 2, timeline.xOf(timeline.choice.end));
    const y = this.yOf(timeline.layout.rowOf(timeline.choice));
    pen.strokeStyle = variable("ink");
    pen.lineWidth = 2;
    if (right >= left) pen.strokeRect(left, y, Math.max(right - left, 1), ROW_HEIGHT - 1);
    pen.lineWidth = 1.25;
    const { submitter, work } = timeline.relatives;
    if (submitter) for (const piece of work.slice(0, 100)) this.drawArrow(submitter, piece);
  }

  drawFindings() {
    const { pen, height } = this.surface;
    for (const { moment, severity } of [...this.run.findings].reverse()) {
      const x = Math.round(this.timeline.xOf(moment));
      pen.globalAlpha = severity === "advice" ? 0.25 : 0.6;
      this.rectangle(severity, x - 0.5, RULER, 1, height);
      pen.globalAlpha = 1;
      this.triangle(severity, x, RULER - 8, 5, 8);
    }
  }

  draw() {
    const { layout, view, stage } = this.timeline;
    const { pen, width, height } = (this.surface = penFor(this.timeline.canvas));
    const shows = (/** @type {{top: number, height: number}} */ part) =>
      part.top + part.height > stage.scrollTop && part.top < stage.scrollTop + height;
    const groups = layout.groups.filter(shows);
    for (const { track, top, height: size } of groups) {
      const y = RULER + top - stage.scrollTop;
      if (track.kind === "queue" || track.kind === "process")
        this.rectangle("band", 0, y, width, size);
      this.rectangle("line", 0, y + size - 1, width, 1);
    }
    const ticks = ticksOf(view, (width - GUTTER) / 120);
    const xs = ticks.times.map((time) => Math.round(this.timeline.xOf(time)));
    for (const x of [GUTTER, ...xs]) this.rectangle("line", x, 0, 1, height);
    for (const group of groups) this.drawNames(group);

    pen.save();
    pen.beginPath();
    pen.rect(GUTTER, RULER, width, height);
    pen.clip();
    for (const row of layout.rows.filter(shows)) this.drawRow(row);
    this.drawChoice();
    pen.restore();

    this.rectangle("card", 0, 0, width, RULER);
    this.rectangle("line", 0, RULER - 1, width, 1);
    pen.beginPath();
    pen.rect(GUTTER, 0, width, height);
    pen.clip();
    ticks.times.forEach((time, i) => {
      this.rectangle("line", xs[i], 4, 1, RULER - 4);
      this.label("dim", momentText(time, ticks.step, view.end), xs[i] + 4, 10, width - xs[i] - 4);
    });
    this.drawFindings();
  }

  /** The host's outermost calls, and below them the device's work. */
  drawMap() {
    const { layout, view, minimap } = this.timeline;
    const { pen, width, height } = (this.surface = penFor(minimap));
    const room = this.timeline.canvas.clientWidth - GUTTER;
    const xOf = (/** @type {number} */ time) => GUTTER + (time / this.run.end) * room;
    this.label("dim", "Whole run", 8, height / 2, GUTTER);
    this.rectangle("band", GUTTER, 0, room, height);
    const rows = layout.rows.filter(
      (row) => row.track.kind !== "ranges" && row.slices[0]?.depth === 0,
    );
    for (const row of rows.slice(0, 200)) {
      const y = row.track.kind === "queue" ? height / 2 + 1 : 4;
      eachVisible(row, { begin: 0, end: this.run.end }, room, (slice, left, right, filled) => {
        pen.globalAlpha = Math.min(1, 0.25 + filled);
        this.rectangle(this.colours[slice.name], GUTTER + left, y, right - left, height / 2 - 5);
      });
    }
    const left = Math.min(xOf(view.begin), width - 3);
    const right = Math.max(xOf(view.end), left + 2);
    pen.globalAlpha = 0.55;
    this.rectangle("card", GUTTER, 0, left - GUTTER, height);
    this.rectangle("card", right, 0, width - right, height);
    pen.globalAlpha = 1;
    pen.strokeStyle = this.surface.variable("accent");
    pen.strokeRect(left + 0.5, 0.5, right - left, height - 1);
  }
}
