// Puts the page together, in the system's theme until the user chooses one.
"use strict";

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").ariaPressed = String(isDark);
  dispatchEvent(new Event("resize"));
}

async function main() {
  const preference = matchMedia("(prefers-color-scheme: dark)");
  setTheme(preference.matches);
  preference.onchange = () => setTheme(preference.matches);
  byId("theme").onclick = () => setTheme(byId("theme").ariaPressed !== "true");

  const run = await unpackRun();
  const timeline = new Timeline(run);
  const search = new Search(timeline);
  showOverview(run);
  showFindings(run, timeline);
  showTables(run.summary, (query) => search.showAll(query));
  const drawMemory = showMemory(run, timeline);
  const draw = () => {
    timeline.resize();
    drawMemory();
  };
  addEventListener("resize", draw);
  byId("loading").hidden = true;
  byId("report").hidden = false;
  draw();
}

main().catch((error) => {
  byId("loading").textContent = `This browser cannot show the report: ${error}`;
  throw error;
});
