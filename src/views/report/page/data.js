// The run, as the C files of the folder above write it, and its unpacking. Times are nanoseconds.
"use strict";

/**
 * @typedef {{begin: number, end: number}} Span
 * @typedef {{whole: string, label: string, kind: string, api: string}} Name
 * @typedef {{text: string, file: string?, line: number, hint: string?, callers: string[]}} Place
 * @typedef {Record<string, any>} Figures a row of `summary --format json`
 *
 * @typedef {object} Track
 * @property {"process" | "ranges" | "thread" | "queue" | "memory"} kind
 * @property {string} name
 * @property {number} process the number of that track
 * @property {number} group the number of the first lane with its name
 * @property {number} pid
 * @property {number} tid
 *
 * @typedef {object} Slice
 * @property {number} track
 * @property {number} depth
 * @property {number} begin
 * @property {number} end
 * @property {number} name with `details` and `place`, a number in the run's list; 0 is none
 * @property {number} details
 * @property {number} place
 * @property {number} call its number; for the device's work, that of the call that submitted it
 * @property {number} folded how many slices it stands for; 0 if it is one itself
 * @property {number} busy
 *
 * @typedef {object} Finding
 * @property {string} rule
 * @property {"error" | "warning" | "advice"} severity
 * @property {string} message
 * @property {string} call
 * @property {string?} help
 * @property {string} explanation
 * @property {string} log
 * @property {number} moment
 * @property {number} count
 * @property {number} bytes
 * @property {number} cost
 * @property {number} place
 * @property {{role: string, call: string, detail: string?, place: number}[]} related
 *
 * @typedef {{times: number[], bytes: number[], peak: number}} Series
 *
 * @typedef {object} Run
 * @property {string} command
 * @property {string} version
 * @property {string} warnings
 * @property {number} started in milliseconds since 1970
 * @property {number} end
 * @property {Figures} summary
 * @property {Finding[]} findings
 * @property {number} hidden findings that are suppressed, or in a baseline
 * @property {{rule: string, reason: string}[]} skipped
 * @property {{kept: number, grain: number, memoryGrain: number, withoutDetails: number}} folding
 * @property {Track[]} tracks
 * @property {Name[]} names
 * @property {string[]} details lines of a name, a tab and a value
 * @property {Place[]} places
 * @property {Map<string?, Record<number, string>>} sources
 * @property {Slice[]} slices by their beginning
 * @property {Map<number, Series>} memory by track
 */

/** @param {number[]} numbers */
function unpackSlices(numbers) {
  const slices = [];
  let [at, begin, call] = [0, 0, 0];
  const next = () => numbers[at++];
  while (at < numbers.length) {
    const slice = {
      track: next(),
      depth: next(),
      begin: (begin += next()),
      end: begin + next(),
      name: next(),
      details: next(),
      place: next(),
      call: (call += next()),
      folded: next(),
      busy: next(),
    };
    if (!slice.folded) slice.busy = slice.end - slice.begin;
    slices.push(slice);
  }
  return slices.sort((a, b) => a.begin - b.begin);
}

/** @param {number[]} numbers */
function unpackMemory(numbers) {
  /** @type {Map<number, Series>} */
  const memory = new Map();
  for (let at = 0; at < numbers.length; at += 3) {
    const [track, time, bytes] = numbers.slice(at, at + 3);
    const series = memory.get(track) ?? { times: [], bytes: [], peak: 0 };
    series.times.push(time);
    series.bytes.push(bytes);
    series.peak = Math.max(series.peak, bytes);
    memory.set(track, series);
  }
  return memory;
}

/** @returns {Promise<Run>} */
async function unpackRun() {
  const packed = atob(byId("data").textContent ?? "");
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const data = await new Response(stream).json();
  return {
    ...data,
    end: Math.max(data.end, data.duration, 1000),
    sources: new Map(data.sources),
    slices: unpackSlices(data.slices),
    memory: unpackMemory(data.memory),
  };
}

/** @param {Figures[]} rows @param {string} key */
function sumOf(rows, key) {
  return rows.reduce((sum, row) => sum + (row[key] ?? 0), 0);
}
