// A place in the user's program, with the lines round it.
"use strict";

/** @param {Run} run @param {Place} place @param {number} context lines on either side */
function sourceLines(run, place, context) {
  const file = run.sources.get(place.file) ?? {};
  if (!(place.line in file)) return null;
  const numbers = Array.from(
    { length: 2 * context + 1 },
    (_, i) => place.line - context + i,
  ).filter((number) => number in file);
  const indent = Math.min(
    ...numbers.map((number) => file[number].search(/\S/)).filter((at) => at >= 0),
  );
  const lines = numbers.map((number) =>
    element(
      "div",
      { class: number === place.line ? "here" : "" },
      element("span", { class: "number" }, String(number)),
      file[number].slice(indent),
    ),
  );
  return element("div", { class: "source" }, ...lines);
}

/** @param {Run} run @param {Place} place */
function placeView(run, place, context = 3) {
  const note = (/** @type {string} */ text) => element("div", { class: "code dim" }, text);
  return element(
    "div",
    {},
    element("div", { class: "code" }, place.text),
    place.hint && note(`(${place.hint})`),
    sourceLines(run, place, context),
    ...place.callers.map((caller) => note(`called from ${caller}`)),
  );
}
