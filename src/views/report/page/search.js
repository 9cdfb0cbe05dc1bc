// Finds slices by their names, their arguments and their source lines.
"use strict";

class Search {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.input = /** @type {HTMLInputElement} */ (byId("query"));
    /** @type {Slice[]} */
    this.found = [];
    this.input.oninput = () => this.find();
    this.input.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== "Escape") return;
      event.preventDefault();
      if (event.key === "Escape") timeline.stage.focus();
      else this.step(event.shiftKey ? -1 : 1);
    };
    byId("previous").onclick = () => this.step(-1);
    byId("next").onclick = () => this.step(1);
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === this.input) return;
      event.preventDefault();
      this.input.focus();
      this.input.select();
    });
  }

  /** In quotes it is a whole name. @param {string} query */
  testFor(query) {
    const { names, details, places } = this.timeline.run;
    if (/^".*"$/.test(query)) {
      const is = (/** @type {string} */ text) => `"${text.toLowerCase()}"` === query;
      const isNamed = names.map((name) => name && (is(name.whole) || is(name.label)));
      return (/** @type {Slice} */ slice) => isNamed[slice.name];
    }
    const has = (/** @type {string | undefined} */ text) => text?.toLowerCase().includes(query);
    const inName = names.map((name) => has(name?.whole) || has(name?.label));
    const inPlace = places.map((place) => place && has(`${place.text} `));
    // Only values, and not the name of the call that a piece of work has among its details.
    const inDetails = details.map(
      (lines) => has(lines) && has(lines.replace(/^(submitted_by.*|.*\t)/gm, "")),
    );
    return (/** @type {Slice} */ slice) =>
      Boolean(inName[slice.name] || inDetails[slice.details] || inPlace[slice.place]);
  }

  find() {
    const { timeline } = this;
    const query = this.input.value.toLowerCase();
    const test = query ? this.testFor(query) : undefined;
    const matching = (/** @type {Row} */ row) =>
      makeRow(row.track, row.slices.filter(test ?? Boolean));
    this.found = test ? timeline.run.slices.filter(test) : [];
    timeline.matches = test && {
      test,
      rows: new Map(timeline.layout.rows.map((row) => [row, matching(row)])),
    };
    byId("matches").textContent = test ? `${countText(this.found.length)} found` : "";
    timeline.draw();
  }

  /** From the choice, or else from the left of the view. @param {number} direction */
  step(direction) {
    const { found, timeline } = this;
    if (!found.length) return;
    const current = timeline.choice ? found.indexOf(timeline.choice) : -1;
    const from = timeline.choice?.begin ?? timeline.view.begin;
    const next = firstPast(found.length, (i) => found[i].begin >= from);
    const wanted = current >= 0 ? current + direction : next + Math.min(direction, 0);
    const index = (wanted + found.length) % found.length;
    timeline.goTo(found[index]);
    byId("matches").textContent = `${countText(index + 1)} of ${countText(found.length)}`;
  }

  /** For a click elsewhere on the page. @param {string} query */
  showAll(query) {
    this.input.value = query;
    this.find();
    const end = this.found.reduce((latest, slice) => Math.max(latest, slice.end), 0);
    if (this.found.length) this.timeline.showRound({ begin: this.found[0].begin, end }, 0.05);
    this.timeline.bringIntoView();
  }
}
