// The summary's tables, which sort by any column.
"use strict";

const ROWS_AT_FIRST = 10;

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Figures) => string | number | null} value what it sorts by
 * @property {(row: Figures) => Child} cell
 * @property {boolean} [isText]
 */

/**
 * @param {string} title @param {string | Column["value"]} key @param {(value: number) => string} text
 * @returns {Column}
 */
function numberColumn(title, key, text) {
  const value = typeof key === "string" ? (/** @type {Figures} */ row) => row[key] ?? null : key;
  return { title, value, cell: (row) => (value(row) === null ? "–" : text(value(row))) };
}

/**
 * @param {string} title @param {(row: Figures) => string} text
 * @param {(row: Figures) => void} [open] what a click does
 * @returns {Column}
 */
function textColumn(title, text, open) {
  const cell = (/** @type {Figures} */ row) => {
    const label = visible(text(row));
    if (!open) return label;
    const link = button(label, () => open(row), "link code");
    link.title = visible(row.name ?? "");
    return link;
  };
  return { title, value: text, cell, isText: true };
}

/** A time, with a bar for its share of the largest. @param {string} title @param {string} key
 * @param {Figures[]} rows @param {string} colour @returns {Column} */
function meterColumn(title, key, rows, colour) {
  const column = numberColumn(title, key, durationText);
  const most = rows.reduce((largest, row) => Math.max(largest, row[key] ?? 0), 1);
  const cell = (/** @type {Figures} */ row) => {
    const fill = `var(--${colour}) ${(100 * row[key]) / most}%, var(--band) 0`;
    const style = `background: linear-gradient(to right, ${fill})`;
    return element("span", {}, column.cell(row), element("span", { class: "meter", style }));
  };
  return { ...column, cell };
}

/** @param {Column} column @param {Figures} a @param {Figures} b */
function compareRows(column, a, b) {
  const [first, second] = [column.value(a) ?? -1, column.value(b) ?? -1];
  return column.isText ? String(first).localeCompare(String(second)) : +first - +second;
}

/** @param {string} title @param {Figures[]} rows @param {Column[]} columns the second sorts at first */
function tableView(title, rows, columns) {
  if (!rows.length) return "";
  const body = element("tbody");
  const state = { column: columns[1], sign: -1, limit: ROWS_AT_FIRST };
  const alignment = (/** @type {Column} */ column) => (column.isText ? "text" : "");
  const heads = columns.map((column) => {
    const sort = button(column.title, () => {
      state.sign = state.column === column ? -state.sign : column.isText ? 1 : -1;
      state.column = column;
      fill();
    });
    return element("th", { scope: "col", class: alignment(column) }, sort);
  });
  const more = button("", () => {
    state.limit = state.limit === ROWS_AT_FIRST ? Infinity : ROWS_AT_FIRST;
    fill();
  });

  function fill() {
    const sorted = [...rows].sort((a, b) => state.sign * compareRows(state.column, a, b));
    body.replaceChildren();
    for (const row of sorted.slice(0, state.limit)) {
      const cells = columns.map((column) =>
        element("td", { class: alignment(column) }, column.cell(row)),
      );
      body.append(element("tr", {}, ...cells));
    }
    for (const head of heads) head.removeAttribute("aria-sort");
    heads[columns.indexOf(state.column)].ariaSort = state.sign > 0 ? "ascending" : "descending";
    more.textContent =
      state.limit < rows.length ? `Show all ${countText(rows.length)}` : "Show fewer";
  }

  fill();
  const head = element("thead", {}, element("tr", {}, ...heads));
  return element(
    "div",
    { class: "card" },
    element("h2", {}, title),
    element("div", { class: "scroller" }, element("table", { "aria-label": title }, head, body)),
    rows.length > ROWS_AT_FIRST && more,
  );
}

/** @param {Figures[]} rows @param {string} colour @param {string} count */
function workColumns(rows, colour, count) {
  const mean = (/** @type {Figures} */ row) => (row.timed ? row.device_ns / row.timed : null);
  return [
    meterColumn("Device time", "device_ns", rows, colour),
    numberColumn(count, "count", countText),
    numberColumn("Mean", mean, durationText),
    numberColumn("Min", "device_min_ns", durationText),
    numberColumn("Max", "device_max_ns", durationText),
    numberColumn("Host time", "host_ns", durationText),
  ];
}

/** @param {Figures} row */
function lineText({ file, line, module, function: name }) {
  return file && line ? `${file.split("/").pop()}:${line}` : (name ?? module ?? "(unknown)");
}

/** A query for a name, or for as much of it as the timeline is sure to spell alike. @param {string} name */
function searchable(name) {
  const [start] = name.slice(0, 1000).split(/[\p{C}\ufffd]/u);
  return start === name ? `"${name}"` : start;
}

/** @param {Figures} summary @param {(query: string) => void} search */
function showTables(summary, search) {
  const { kernels, transfers, other_commands: others, lines, calls, devices, processes } = summary;
  const byName = (/** @type {Figures} */ row) => search(searchable(row.name ?? row.direction));
  const nameOf = (/** @type {Figures} */ row) => row.short_name ?? row.name ?? row.direction;
  const moved = [...transfers, ...others];
  byId("tables").append(
    tableView("Kernels", kernels, [
      textColumn("Kernel", nameOf, byName),
      ...workColumns(kernels, "kernel", "Launches"),
    ]),
    tableView("Transfers and other commands", moved, [
      textColumn("Command", nameOf, byName),
      ...workColumns(moved, "copy", "Count"),
      numberColumn("Size", "bytes", sizeText),
      numberColumn("Bandwidth", "bytes_per_second", (rate) => `${sizeText(rate)}/s`),
    ]),
    tableView("Source lines", lines, [
      textColumn("Line", lineText, (row) => search(visible(lineText(row)) + (row.line ? " " : ""))),
      ...workColumns(lines, "kernel", "Count"),
      textColumn("Work", nameOf),
    ]),
    tableView("Calls", calls, [
      textColumn("Function", nameOf, byName),
      meterColumn("Host time", "total_ns", calls, "submission"),
      numberColumn("Count", "count", countText),
      numberColumn("Errors", "errors", countText),
      numberColumn("Median", "median_ns", durationText),
      numberColumn("p99", "p99_ns", durationText),
      numberColumn("Max", "max_ns", durationText),
      textColumn("API", (row) => row.api),
    ]),
    tableView("Devices", devices, [
      textColumn("Device", nameOf),
      meterColumn("Busy", "busy_ns", devices, "kernel"),
      numberColumn("Idle", "idle_ns", durationText),
    ]),
    tableView("Processes", processes.length > 1 ? processes : [], [
      textColumn("Command", (row) => row.command.slice(0, 120)),
      numberColumn("Calls", "calls", countText),
      numberColumn("Pid", "pid", String),
      textColumn("Host", (row) => row.host),
    ]),
  );
}
