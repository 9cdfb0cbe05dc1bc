// Numbers as text, and elements. Text from the traced program only ever becomes a text node.
"use strict";

/** @typedef {Node | string | null | undefined | false | 0} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) if (child) made.append(child);
  return made;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} label @param {() => void} action */
function button(label, action, className = "") {
  const made = element("button", { type: "button", class: className }, label);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} colour a variable of the style sheet @param {string} label */
function legendItem(colour, label) {
  const swatch = element("span", { class: "swatch", style: `background: var(--${colour})` });
  return element("li", {}, swatch, label);
}

/** Spells out what would be invisible, or would reorder its line. @param {string} text */
function visible(text) {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    if (character === "\n") return "\\n";
    return (code < 256 ? "\\x" : "\\u") + code.toString(16).padStart(2, "0");
  });
}

/** @param {number} number */
function countText(number) {
  return number.toLocaleString("en-US");
}

/** @param {number} number @param {string} noun */
function counted(number, noun) {
  return `${countText(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} number @param {number} base @param {string[]} units */
function scaledText(number, base, units) {
  let unit = 0;
  for (; Math.abs(number) >= base - 0.5 && unit + 1 < units.length; unit++) number /= base;
  return `${Math.abs(number) >= 100 ? Math.round(number) : Number(number.toPrecision(3))} ${units[unit]}`;
}

const TIME_UNITS = ["ns", "µs", "ms", "s"];

/** @param {number} nanoseconds */
function durationText(nanoseconds) {
  return scaledText(nanoseconds, 1000, TIME_UNITS);
}

/** @param {number} bytes */
function sizeText(bytes) {
  return scaledText(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
}

/** @param {number} part @param {number} whole */
function percentText(part, whole) {
  const percent = (100 * part) / whole;
  return percent > 0 && percent < 1 ? "<1%" : `${Math.round(percent)}%`;
}

/**
 * A moment of the run, with as many digits as tell apart two that are `step` apart.
 * @param {number} time @param {number} step
 */
function momentText(time, step, largest = time) {
  const unit = Math.min(3, Math.max(0, Math.floor(Math.log10(largest || 1) / 3)));
  const digits = Math.max(0, 3 * unit - Math.floor(Math.log10(Math.max(step, 1))));
  return `${(time / 1000 ** unit).toFixed(digits)} ${TIME_UNITS[unit]}`;
}

/** Round times between the two, about `count` of them. @param {Span} span @param {number} count */
function ticksOf({ begin, end }, count) {
  // A canvas that is hidden, or narrower than its labels, has room for fewer than none.
  const rough = Math.max(1, (end - begin) / Math.max(1, count));
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const times = [];
  for (let time = Math.ceil(begin / step) * step; time <= end; time += step) times.push(time);
  return { step, times };
}

/**
 * The first index below `count` for which `isPast` holds, or `count`.
 * @param {number} count @param {(index: number) => boolean} isPast
 */
function firstPast(count, isPast, from = 0) {
  while (from < count) {
    const middle = (from + count) >>> 1;
    if (isPast(middle)) count = middle;
    else from = middle + 1;
  }
  return from;
}

/** Clears a canvas, and gives a pen that draws in the page's pixels. @param {HTMLElement} target */
function penFor(target) {
  const canvas = /** @type {HTMLCanvasElement} */ (target);
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  const style = getComputedStyle(document.documentElement);
  /** @type {Record<string, string>} */
  const known = {};
  const variable = (/** @type {string} */ name) =>
    (known[name] ??= style.getPropertyValue(`--${name}`));
  pen.font = `11px ${variable("sans")}`;
  return { pen, width, height, variable };
}
