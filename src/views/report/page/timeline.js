// The timeline's state, and what the pointer and the keyboard do to it.
"use strict";

const SHORTEST_VIEW = 20;

/** @typedef {{test: (slice: Slice) => boolean, rows: Map<Row, Row>}} Matches */

class Timeline {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.layout = layOutRows(run);
    this.stage = byId("stage");
    this.canvas = byId("canvas");
    this.minimap = byId("minimap");
    /** @type {Span} */
    this.view = { begin: 0, end: run.end };
    /** @type {Slice | undefined} */
    this.choice = undefined;
    /** The call and the device's work that the choice is one of.
     * @type {{submitter?: Slice, work: Slice[]}} */
    this.relatives = { work: [] };
    /** @type {Matches | undefined} */
    this.matches = undefined;
    this.isDrawing = false;
    this.painter = new Painter(this);
    this.listenToButtons();
    this.listenToPointer();
    this.listenToMap();
    this.stage.addEventListener("keydown", (event) => this.takeKey(event));
    this.stage.addEventListener("scroll", () => this.draw());
    this.explain();
  }

  explain() {
    const { names, folding, slices } = this.run;
    const kinds = new Set(names.map((name) => name?.kind));
    for (const kind of "call submission wait build failure range kernel copy fill other".split(" "))
      if (kinds.has(kind)) byId("legend").append(legendItem(kind, kind));
    const folded = sumOf(slices, "folded");
    const notes = [
      folded &&
        `Folded: ${countText(folded)} of ${countText(folded + folding.kept)} slices are summed up ` +
          `in striped blocks of about ${durationText(folding.grain)}. Whole are the run's start ` +
          "and end, the moments of findings, evenly spaced samples, and every longer slice. " +
          "The tables count all.",
      folding.withoutDetails &&
        `The arguments of ${counted(folding.withoutDetails, "slice")} are left out.`,
      folding.memoryGrain &&
        `Memory shows the peak and the last value of each ${durationText(folding.memoryGrain)}.`,
    ].filter(Boolean);
    byId("folding").textContent = notes.join(" ");
    byId("folding").hidden = !notes.length;
  }

  /** @param {Slice} slice */
  titleOf({ name, folded }) {
    return folded ? `${countText(folded)} folded` : this.run.names[name].label;
  }

  /** Nanoseconds for each. */
  get pixel() {
    return (this.view.end - this.view.begin) / (this.canvas.clientWidth - GUTTER);
  }

  /** @param {number} time */
  xOf(time) {
    return GUTTER + (time - this.view.begin) / this.pixel;
  }

  /** @param {number} x */
  timeOf(x) {
    return this.view.begin + (x - GUTTER) * this.pixel;
  }

  resize() {
    const height = RULER + this.layout.height;
    const shown = Math.min(height, Math.max(120, Math.floor(innerHeight * 0.55) - 2));
    this.stage.style.maxHeight = `${shown + 2}px`;
    this.canvas.style.height = `${shown}px`;
    byId("spacer").style.height = `${height - shown}px`;
    this.draw();
  }

  draw() {
    const { begin, end } = this.view;
    const moment = (/** @type {number} */ time) => momentText(time, (end - begin) / 100, end);
    byId("range").textContent = `${durationText(end - begin)}: ${moment(begin)} to ${moment(end)}`;
    if (this.isDrawing) return;
    this.isDrawing = true;
    requestAnimationFrame(() => {
      this.isDrawing = false;
      this.painter.draw();
      this.painter.drawMap();
    });
  }

  /** @param {Span} span */
  show({ begin, end }) {
    const length = Math.min(Math.max(end - begin, SHORTEST_VIEW), this.run.end);
    begin = Math.min(Math.max((begin + end - length) / 2, 0), this.run.end - length);
    this.view = { begin, end: begin + length };
    this.draw();
  }

  /** @param {Span} span @param {number} margin on either side, in its own lengths */
  showRound({ begin, end }, margin) {
    const room = Math.max(end - begin, SHORTEST_VIEW) * margin;
    this.show({ begin: begin - room, end: end + room });
  }

  /** @param {number} time */
  pan(time) {
    this.show({ begin: this.view.begin + time, end: this.view.end + time });
  }

  /** About the choice if that is in view, unless a time is given. @param {number} factor */
  zoom(factor, time = NaN) {
    const { begin, end } = this.view;
    const chosen = this.choice ? (this.choice.begin + this.choice.end) / 2 : NaN;
    const fixed = [time, chosen].find((each) => each >= begin && each <= end) ?? (begin + end) / 2;
    factor = Math.max(factor, SHORTEST_VIEW / (end - begin));
    this.show({ begin: fixed - (fixed - begin) * factor, end: fixed + (end - fixed) * factor });
  }

  /** @param {Slice} slice */
  isWork(slice) {
    return this.run.tracks[slice.track].kind === "queue";
  }

  /** @param {Slice | undefined} slice */
  choose(slice) {
    const kin = slice?.call ? this.run.slices.filter((other) => other.call === slice.call) : [];
    this.choice = slice;
    this.relatives = {
      submitter: kin.find((other) => !this.isWork(other)),
      work: kin.filter((other) => this.isWork(other)),
    };
    byId("chosen").replaceChildren(slice ? chosenView(this, slice) : "");
    this.draw();
  }

  /** Chooses it, and moves no more than brings it into view. @param {Slice | undefined} slice */
  reveal(slice) {
    if (!slice) return;
    const { top, height } = this.layout.rowOf(slice);
    const { begin, end } = this.view;
    const lowest = top + height + RULER + GROUP_GAP - this.canvas.clientHeight;
    this.stage.scrollTop = Math.max(Math.min(this.stage.scrollTop, top - GROUP_GAP), lowest);
    if (slice.end < begin || slice.begin > end) this.pan(slice.begin - (begin + end) / 2);
    this.choose(slice);
  }

  /** The same, and near enough to read it. @param {Slice} slice */
  goTo(slice) {
    const share = (slice.end - slice.begin) / (this.view.end - this.view.begin);
    if (share < 0.01 || share > 1) this.showRound(slice, share > 1 ? 0.25 : 4);
    this.reveal(slice);
  }

  bringIntoView() {
    byId("timeline").scrollIntoView();
    this.stage.focus({ preventScroll: true });
  }

  /** @param {Finding} finding */
  showFinding({ moment, call }) {
    const { slices, names } = this.run;
    const slice = slices.find((each) => each.begin === moment && names[each.name].whole === call);
    this.choose(slice);
    const ends = [slice, ...this.relatives.work].map((each) => each?.end ?? moment + 1e4);
    this.showRound(
      { begin: moment, end: Math.max(...ends.slice(0, 100)) },
      ends.length > 1 ? 1 : 4,
    );
    this.reveal(slice);
    this.bringIntoView();
  }

  listenToButtons() {
    const work = this.run.slices.filter((slice) => this.isWork(slice));
    const end = work.reduce((latest, slice) => Math.max(latest, slice.end), 0);
    byId("zoom-work").hidden = !work.length;
    byId("zoom-work").onclick = () => this.showRound({ begin: work[0].begin, end }, 0.02);
    byId("zoom-all").onclick = () => this.show({ begin: 0, end: this.run.end });
    byId("zoom-in").onclick = () => this.zoom(1 / 2);
    byId("zoom-out").onclick = () => this.zoom(2);
  }

  /** @param {MouseEvent} event @returns {{slice?: Slice, finding?: Finding, text?: string}} */
  targetOf({ offsetX: x, offsetY: y }) {
    const isNear = (/** @type {number} */ begin, /** @type {number} */ end) =>
      x >= GUTTER && x > this.xOf(begin) - 4 && x < this.xOf(end) + 4;
    if (y < RULER) {
      const finding = this.run.findings.find(({ moment }) => isNear(moment, moment));
      return { finding, text: finding && `${finding.rule}: ${finding.message}` };
    }
    const top = y - RULER + this.stage.scrollTop;
    const row = this.layout.rows.find((each) => top >= each.top && top < each.top + each.height);
    if (!row || x < GUTTER) return { text: row?.track.name };
    if (row.series) return { text: sizeText(bytesAt(row.series, this.timeOf(x))) };
    const slice = nearestSlice(row, this.timeOf(x));
    if (!slice || !isNear(slice.begin, slice.end)) return {};
    return { slice, text: `${this.titleOf(slice)} · ${durationText(slice.end - slice.begin)}` };
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const { slice, finding, text } = this.targetOf(event);
    const tip = byId("tip");
    tip.hidden = !text;
    tip.textContent = text ?? "";
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${event.clientY + 16}px`;
    this.canvas.style.cursor = slice || finding ? "pointer" : "grab";
  }

  listenToPointer() {
    const { canvas } = this;
    let [last, travel] = [0, 0];
    canvas.onpointerdown = (event) => {
      [last, travel] = [event.clientX, 0];
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return this.hover(event);
      byId("tip").hidden = true;
      travel += Math.abs(event.clientX - last);
      this.pan((last - event.clientX) * this.pixel);
      last = event.clientX;
    };
    canvas.onpointerleave = () => (byId("tip").hidden = true);
    canvas.onclick = (event) => {
      const { slice, finding } = this.targetOf(event);
      if (travel > 3) return;
      if (finding) this.showFinding(finding);
      else this.choose(slice);
    };
    canvas.ondblclick = () => this.choice && this.showRound(this.choice, 0.25);
    canvas.addEventListener("wheel", (event) => this.takeWheel(event), { passive: false });
  }

  /** The wheel alone is left to scroll the rows and the page. @param {WheelEvent} event */
  takeWheel(event) {
    const unit = event.deltaMode ? 30 : 1;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(Math.max(-50, Math.min(50, down)) / 100), this.timeOf(event.offsetX));
    else if (event.shiftKey || Math.abs(across) > Math.abs(down))
      this.pan((across || down) * this.pixel);
    else return;
    event.preventDefault();
  }

  /** A drag chooses what to show, and a click moves there. */
  listenToMap() {
    const { minimap } = this;
    const timeOf = (/** @type {number} */ x) =>
      ((x - GUTTER) / (this.canvas.clientWidth - GUTTER)) * this.run.end;
    let start = 0;
    minimap.onpointerdown = (event) => {
      start = event.offsetX;
      minimap.setPointerCapture(event.pointerId);
      this.pan(timeOf(start) - (this.view.begin + this.view.end) / 2);
    };
    minimap.onpointermove = ({ pointerId, offsetX: x }) => {
      if (minimap.hasPointerCapture(pointerId) && Math.abs(x - start) > 2)
        this.show({ begin: timeOf(Math.min(start, x)), end: timeOf(Math.max(start, x)) });
    };
  }

  /** @param {number} along slices in its row @param {number} down rows */
  moveChoice(along, down) {
    const rows = this.layout.rows.filter((row) => row.slices.length);
    const { choice } = this;
    if (!choice) return this.reveal(rows[0] && nearestSlice(rows[0], this.view.begin));
    const row = this.layout.rowOf(choice);
    const other = rows[rows.indexOf(row) + down];
    if (along) this.reveal(row.slices[row.slices.indexOf(choice) + along]);
    else if (other) this.reveal(nearestSlice(other, (choice.begin + choice.end) / 2));
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    const step = (this.view.end - this.view.begin) / 6;
    /** @type {Record<string, () => void>} */
    const actions = {
      w: () => this.zoom(2 / 3),
      s: () => this.zoom(3 / 2),
      a: () => this.pan(-step),
      d: () => this.pan(step),
      0: () => this.show({ begin: 0, end: this.run.end }),
      arrowleft: () => this.moveChoice(-1, 0),
      arrowright: () => this.moveChoice(1, 0),
      arrowup: () => this.moveChoice(0, -1),
      arrowdown: () => this.moveChoice(0, 1),
      enter: () => this.choice && this.showRound(this.choice, 0.25),
      escape: () => this.choose(undefined),
    };
    const key = event.key
      .toLowerCase()
      .replace(/^[+=]$/, "w")
      .replace(/^-$/, "s");
    if (event.ctrlKey || event.metaKey || event.altKey || !actions[key]) return;
    event.preventDefault();
    actions[key]();
  }
}
