// Memory over time: a chart of the whole run, and the curve that the timeline draws too.
"use strict";

/** @typedef {{left: number, top: number, width: number, height: number}} Box */

/** @param {Track} track */
function memoryColour({ name }) {
  return name.startsWith("device") ? "kernel" : name.startsWith("shared") ? "build" : "copy";
}

/** @param {Series} series @param {number} time */
function bytesAt({ times, bytes }, time) {
  return bytes[firstPast(times.length, (i) => times[i] > time) - 1] ?? 0;
}

/**
 * @param {CanvasRenderingContext2D} pen @param {Series} series @param {Span} span @param {Box} box
 * @param {number} top the bytes at the top of the box @param {string} colour
 */
function drawSeries(pen, series, span, box, top, colour) {
  const { times, bytes } = series;
  const bottom = box.top + box.height;
  const right = box.left + box.width;
  let y = bottom - (bytesAt(series, span.begin) / top) * box.height;
  pen.beginPath();
  pen.moveTo(box.left, y);
  let i = firstPast(times.length, (at) => times[at] > span.begin);
  for (; i < times.length && times[i] <= span.end; i++) {
    const x = box.left + ((times[i] - span.begin) / (span.end - span.begin)) * box.width;
    pen.lineTo(x, y);
    pen.lineTo(x, (y = bottom - (bytes[i] / top) * box.height));
  }
  pen.lineTo(right, y);
  pen.strokeStyle = pen.fillStyle = colour;
  pen.lineWidth = 1.5;
  pen.stroke();
  pen.lineTo(right, bottom);
  pen.lineTo(box.left, bottom);
  pen.globalAlpha = 0.2;
  pen.fill();
  pen.globalAlpha = 1;
}

/** @param {Run} run @param {HTMLCanvasElement} canvas */
function drawMemoryChart(run, canvas) {
  const { pen, width, height, variable } = penFor(canvas);
  const box = { left: 64, top: 8, width: width - 90, height: height - 30 };
  const span = { begin: 0, end: run.end };
  const peak = Math.max(...Array.from(run.memory.values(), (series) => series.peak));
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(peak / 5)));
  const top = Math.ceil(peak / step) * step;
  pen.textAlign = "right";
  for (let bytes = 0; bytes <= top; bytes += step) {
    const y = Math.round(box.top + box.height * (1 - bytes / top));
    pen.fillStyle = variable("line");
    pen.fillRect(box.left, y, box.width, 1);
    pen.fillStyle = variable("dim");
    pen.fillText(sizeText(bytes), box.left - 8, y);
  }
  const ticks = ticksOf(span, box.width / 110);
  pen.textAlign = "center";
  for (const time of ticks.times) {
    const x = box.left + (time / run.end) * box.width;
    pen.fillText(momentText(time, ticks.step, run.end), x, height - 8);
  }
  for (const [track, series] of run.memory)
    drawSeries(pen, series, span, box, top, variable(memoryColour(run.tracks[track])));
  return box;
}

/** Gives the function that draws it. @param {Run} run @param {Timeline} timeline */
function showMemory(run, timeline) {
  const section = byId("memory");
  if (!run.memory.size) {
    section.append(
      element("p", { class: "dim" }, "The program allocated none through these APIs."),
    );
    return () => {};
  }
  const items = Array.from(run.memory, ([number, { peak, bytes }]) => {
    const track = run.tracks[number];
    const owner = run.summary.processes.length > 1 ? ` of process ${track.pid}` : "";
    const left = sizeText(bytes[bytes.length - 1]);
    return legendItem(
      memoryColour(track),
      `${track.name}${owner}: peak ${sizeText(peak)}, ${left} at the end`,
    );
  });
  const canvas = element("canvas", { role: "img", "aria-label": "Memory in use over the run" });
  section.append(canvas, element("ul", { class: "legend" }, ...items));
  canvas.addEventListener("click", (event) => {
    const box = drawMemoryChart(run, canvas);
    const time = ((event.offsetX - box.left) / box.width) * run.end;
    timeline.show({ begin: time - run.end / 40, end: time + run.end / 40 });
    timeline.bringIntoView();
  });
  return () => void drawMemoryChart(run, canvas);
}
