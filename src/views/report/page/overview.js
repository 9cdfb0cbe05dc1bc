// The top of the page: the verdict, and the run in six figures.
"use strict";

/** @typedef {[label: string, colour: string, time: number]} Share */

/** @param {string} title @param {Share[]} all @param {(time: number, whole: number) => string} text */
function shareBar(title, all, text) {
  const whole = all.reduce((sum, share) => sum + share[2], 0);
  const shares = all.filter((share) => share[2] > whole / 200);
  if (!whole) return "";
  const parts = shares.map(([, colour, time]) =>
    element("span", { style: `flex: ${time}; background: var(--${colour})` }),
  );
  const items = shares.map(([label, colour, time]) =>
    legendItem(colour, `${label} ${text(time, whole)}`),
  );
  return element(
    "div",
    { class: "share" },
    element("span", {}, `${title} `, element("span", { class: "dim" }, durationText(whole))),
    element("div", { class: "bar" }, ...parts),
    element("ul", { class: "legend" }, ...items),
  );
}

/** @param {Figures} verdict */
function showVerdict(verdict) {
  /** @type {Share[]} */
  const steady = [
    ["kernels", "kernel", verdict.kernels_ns],
    ["transfers", "copy", verdict.transfers_ns],
    ["builds", "build", verdict.builds_ns],
    ["waits", "wait", verdict.waits_ns],
    ["launches", "submission", verdict.launches_ns],
    ["host", "host", verdict.host_ns],
  ];
  /** @type {Share[]} */
  const phases = [
    ["start-up", "wait", verdict.start_up_ns - verdict.start_up_builds_ns],
    ["first builds", "build", verdict.start_up_builds_ns],
    ["first launches", "other", verdict.first_launches_ns],
    ["steady state", "kernel-2", verdict.steady_ns],
    ["after the last command", "call", verdict.wind_down_ns],
  ];
  steady.sort((a, b) => b[2] - a[2]);
  byId("verdict").textContent = verdict.text[0];
  byId("shares").append(
    shareBar("Steady state", steady, percentText),
    shareBar("All phases", phases, durationText),
  );
}

/** @param {Finding[]} findings */
function gravestFindings(findings) {
  const severity = findings[0]?.severity;
  const count = findings.filter((finding) => finding.severity === severity).length;
  const text = severity === "advice" ? `${count} advice` : counted(count, severity);
  const rest = findings.length - count;
  return element(
    "a",
    { href: "#findings", class: severity ?? "good" },
    severity ? text : "none",
    rest && element("small", {}, ` and ${rest} more`),
  );
}

/** @param {Run} run */
function showFigures({ summary, findings, end }) {
  const busy = sumOf(summary.devices, "busy_ns");
  /** @type {[string, Child][]} */
  const figures = [
    ["Run time", durationText(end)],
    ["Device busy", summary.devices.length ? durationText(busy) : "not measured"],
    ["Findings", gravestFindings(findings)],
    ["Calls", countText(sumOf(summary.calls, "count"))],
    ["Kernel launches", countText(sumOf(summary.kernels, "count"))],
    ["Transferred", sizeText(sumOf(summary.transfers, "bytes"))],
  ];
  for (const [label, value] of figures)
    byId("figures").append(element("div", {}, element("dt", {}, label), element("dd", {}, value)));
}

/** @param {Run} run */
function showOverview(run) {
  const warnings = run.warnings.split("\n").filter(Boolean);
  const dropped = run.summary.dropped_device_times;
  if (dropped) warnings.push(`left out ${counted(dropped, "device time")} that cannot be right`);
  for (const warning of warnings)
    byId("warnings").append(element("li", {}, warning.replace(/^xputrace: /, "")));
  byId("warnings").hidden = !warnings.length;

  document.title = `${visible(run.command).slice(0, 80)} – xputrace`;
  byId("command").textContent = byId("command").title = visible(run.command);
  const host = visible(run.summary.processes[0]?.host ?? "");
  const started = new Date(run.started).toLocaleString();
  byId("footer").textContent =
    `Recorded ${started}${host && ` on ${host}`}. Written by xputrace ${run.version}.`;
  if (run.summary.verdict) showVerdict(run.summary.verdict);
  else byId("verdict").textContent = "No verdict: it needs every call, and a filter chose some";
  showFigures(run);
}
