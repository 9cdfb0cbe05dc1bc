// What the page says of the chosen slice: its times, its arguments and its source.
"use strict";

/** @param {[string, Child][]} pairs */
function pairsView(pairs) {
  const items = pairs.flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, value),
  ]);
  return element("dl", { class: "pairs code" }, ...items);
}

/** @param {Timeline} timeline @param {Slice} slice @returns {[string, Child][]} */
function relativePairs(timeline, slice) {
  const { submitter, work } = timeline.relatives;
  const link = (/** @type {Slice} */ other, /** @type {string} */ note) =>
    element(
      "span",
      {},
      button(timeline.titleOf(other), () => timeline.goTo(other), "link"),
      element("span", { class: "dim" }, `, ${note}`),
    );
  if (!submitter || !work.length) return [];
  if (work.includes(slice))
    return [
      ["submitted by", link(submitter, `${durationText(slice.begin - submitter.begin)} earlier`)],
    ];
  return work
    .slice(0, 10)
    .map((piece) => ["ran as", link(piece, `for ${durationText(piece.end - piece.begin)}`)]);
}

/** @param {Timeline} timeline @param {Slice} slice @returns {[string, Child][]} */
function detailPairs(timeline, slice) {
  const { run } = timeline;
  const name = run.names[slice.name];
  const relatives = relativePairs(timeline, slice);
  /** @type {[string, Child][]} */
  const pairs = name.whole === name.label ? [] : [["name", name.whole]];
  for (const line of run.details[slice.details]?.split("\n") ?? []) {
    const [key, value] = line.split("\t");
    if (key === "bytes" && !name.api) {
      const rate = sizeText((1e9 * Number(value)) / Math.max(slice.busy, 1));
      pairs.push(["size", `${sizeText(Number(value))}, at ${rate}/s`]);
    } else if (key !== "submitted_by" || !relatives.length) {
      pairs.push([key, value]);
    }
  }
  return [...relatives, ...pairs];
}

/** @param {Run} run @param {Slice} slice */
function foldedView(run, slice) {
  return element(
    "p",
    {},
    `They take ${durationText(slice.busy)} of this time, and the leading one is ` +
      `${run.names[slice.name].label}. The page has no room for each; `,
    element("span", { class: "code" }, "xputrace export --format perfetto"),
    " gives them all.",
  );
}

/** @param {Timeline} timeline @param {Slice} slice */
function chosenView(timeline, slice) {
  const { run } = timeline;
  const track = run.tracks[slice.track];
  const place = run.places[slice.place];
  const length = slice.end - slice.begin;
  const facts = `${durationText(length)} on ${track.name}, from ${momentText(slice.begin, Math.min(length / 10, 1000))}`;
  const findings = run.findings
    .filter(({ moment, call }) => moment === slice.begin && call === run.names[slice.name].whole)
    .map(({ severity, rule, message }) =>
      element(
        "div",
        { class: severity },
        element("b", { style: "color: var(--tone)" }, rule),
        ` ${message}`,
      ),
    );
  const lacksSource = !slice.folded && track.kind !== "ranges";
  return element(
    "div",
    { class: "halves" },
    element(
      "div",
      {},
      element("h3", {}, timeline.titleOf(slice)),
      element("div", { class: "dim" }, facts),
      ...findings,
      slice.folded ? foldedView(run, slice) : pairsView(detailPairs(timeline, slice)),
    ),
    place
      ? placeView(run, place)
      : lacksSource &&
          element(
            "div",
            { class: "dim" },
            "No source line is known. --stacks=all takes a stack at every call.",
          ),
  );
}
