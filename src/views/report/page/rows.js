// The timeline's rows: one for each depth or lane of a track, from top to bottom.
"use strict";

const ROW_HEIGHT = 19;
const MEMORY_HEIGHT = 30;
const GROUP_GAP = 6;

/**
 * @typedef {object} Row
 * @property {Track} track
 * @property {string} label
 * @property {number} top
 * @property {number} height
 * @property {Slice[]} slices in order, and none overlap
 * @property {Float64Array} busy the time of the slices before each
 * @property {Series} [series]
 *
 * @typedef {{track: Track, top: number, height: number, rows: Row[]}} Group
 */

/** @param {Track} track @param {Slice[]} slices @param {Series} [series] @returns {Row} */
function makeRow(track, slices, series) {
  const busy = new Float64Array(slices.length + 1);
  slices.forEach((slice, i) => (busy[i + 1] = busy[i] + slice.busy));
  return {
    track,
    label: "",
    top: 0,
    height: series ? MEMORY_HEIGHT : ROW_HEIGHT,
    slices,
    busy,
    series,
  };
}

/** Each process has its threads under their ranges, then its queues, then its memory.
 * @param {Track} a @param {Track} b */
function compareTracks(a, b) {
  const ranks = { process: 0, ranges: 1, thread: 1, queue: 2, memory: 3 };
  const thread = (/** @type {Track} */ { tid, pid }) => (tid === pid ? 1 : tid);
  return (
    a.process - b.process ||
    ranks[a.kind] - ranks[b.kind] ||
    thread(a) - thread(b) ||
    a.kind.localeCompare(b.kind) ||
    a.name.localeCompare(b.name, "en", { numeric: true })
  );
}

/** Where calls of several APIs nest, a row is named after the API of most of its time.
 * @param {Run} run @param {Row} row */
function apiOf(run, row) {
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const { name, busy } of row.slices)
    times.set(run.names[name].api, (times.get(run.names[name].api) ?? 0) + busy);
  return [...times].sort((a, b) => b[1] - a[1])[0]?.[0] ?? "";
}

/** @param {Run} run */
function layOutRows(run) {
  /** @type {Slice[][][]} */
  const slices = run.tracks.map(() => []);
  for (const slice of run.slices) (slices[slice.track][slice.depth] ??= []).push(slice);

  /** @type {Map<number, Group>} */
  const byNumber = new Map();
  /** @type {Row[][]} */
  const byTrack = run.tracks.map((track, number) => {
    if (!track || (track.kind === "process" && run.summary.processes.length === 1)) return [];
    const rows = slices[number].length
      ? slices[number].map((list) => makeRow(track, list))
      : [makeRow(track, [], run.memory.get(number))];
    const group = byNumber.get(track.group) ?? { track, top: 0, height: 0, rows: [] };
    group.rows.push(...rows.filter(Boolean));
    byNumber.set(track.group, group);
    return rows;
  });

  const groups = [...byNumber.values()].sort((a, b) => compareTracks(a.track, b.track));
  let top = 0;
  for (const group of groups) {
    group.top = top;
    top += GROUP_GAP / 2;
    for (const row of group.rows) {
      row.top = top;
      row.label = row.series ? sizeText(row.series.peak) : apiOf(run, row);
      top += row.height;
    }
    top += GROUP_GAP / 2;
    group.height = top - group.top;
  }
  const rowOf = (/** @type {Slice} */ slice) => byTrack[slice.track][slice.depth];
  return { groups, rows: groups.flatMap((group) => group.rows), height: top, rowOf };
}

/** The slice of the row that is nearest to a time. @param {Row} row @param {number} time */
function nearestSlice({ slices }, time) {
  const after = firstPast(slices.length, (i) => slices[i].begin > time);
  const [earlier, later] = [slices[after - 1], slices[after]];
  return !earlier || (later && later.begin - time < time - earlier.end) ? later : earlier;
}
