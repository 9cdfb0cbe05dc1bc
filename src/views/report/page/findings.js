// Each finding, with its source and the way to its moment.
"use strict";

const FINDINGS_AT_FIRST = 8;
const ADVICE_AT_FIRST = 3;

/** @param {Finding} finding */
function tallyText({ severity, count, bytes, cost }) {
  const isAdvice = severity === "advice";
  const parts = [
    isAdvice
      ? `Costs ${counted(count, "call")}`
      : `Seen ${count > 1 ? counted(count, "time") : "once"}`,
    bytes && sizeText(bytes),
    isAdvice && durationText(cost),
  ];
  return `${parts.filter(Boolean).join(", ")}.`;
}

/** @param {Run} run @param {Finding["related"][0]} related */
function relatedView(run, { role, call, detail, place: number }) {
  const place = run.places[number];
  return element(
    "div",
    {},
    element(
      "div",
      { class: "code" },
      element("span", { class: "dim" }, `${role} at `),
      place?.text ?? `a call of ${visible(call)}`,
      detail && element("span", { class: "dim" }, `: ${detail}`),
    ),
    place && sourceLines(run, place, 0),
  );
}

/** @param {Run} run @param {Finding} finding @param {Timeline} timeline */
function findingView(run, finding, timeline) {
  const place = run.places[finding.place];
  const log = finding.log.split("\n").filter(Boolean);
  return element(
    "article",
    { class: `card finding ${finding.severity}` },
    element(
      "div",
      { class: "head" },
      element("span", { class: "rule" }, `${finding.severity}[${finding.rule}]`),
      element("h3", {}, finding.message),
      button("Show on the timeline", () => timeline.showFinding(finding)),
    ),
    element(
      "div",
      { class: "halves" },
      place
        ? placeView(run, place, 2)
        : element("div", { class: "code" }, `a call of ${visible(finding.call)}`),
      element(
        "div",
        {},
        ...finding.related.map((related) => relatedView(run, related)),
        finding.help && element("p", {}, `Help: ${finding.help}`),
        element("p", { class: "dim" }, `${tallyText(finding)} ${finding.explanation}`),
      ),
    ),
    log.length &&
      element("div", { class: "source" }, ...log.map((line) => element("div", {}, visible(line)))),
  );
}

/** @param {Run} run @param {Timeline} timeline */
function showFindings(run, timeline) {
  const section = byId("findings");
  const views = (/** @type {Finding[]} */ list) =>
    list.map((one) => findingView(run, one, timeline));
  const faults = run.findings.filter(({ severity }) => severity !== "advice").length;
  const first = Math.min(FINDINGS_AT_FIRST, faults + ADVICE_AT_FIRST);
  section.append(...views(run.findings.slice(0, first)));
  const rest = run.findings.slice(first);
  const more = button(`Show ${countText(rest.length)} more`, () => {
    const shown = views(rest);
    more.replaceWith(...shown);
    shown[0].querySelector("button")?.focus();
  });
  if (rest.length) section.append(more);

  const notes = run.findings.length ? [] : ["No findings."];
  if (run.hidden) notes.push(`${countText(run.hidden)} suppressed, or in the baseline.`);
  for (const reason of new Set(run.skipped.map((skipped) => skipped.reason))) {
    const rules = run.skipped.filter((skipped) => skipped.reason === reason);
    notes.push(`Not checked, because ${reason}: ${rules.map(({ rule }) => rule).join(", ")}.`);
  }
  section.append(...notes.map((note) => element("p", { class: "dim" }, note)));
}
