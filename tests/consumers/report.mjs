// Uses a report as a person would, and prints what the page then shows, as JSON.
// Usage: node report.mjs CHROMIUM TOUR=FILE...
import { openFile, withBrowser } from "./browser.mjs";

const [executable, ...visits] = process.argv.slice(2);

const text = (page, selector) => page.locator(selector).first().innerText();
const texts = (page, selector) => page.locator(selector).allInnerTexts();

async function table(page, name) {
  const rows = await texts(page, `table[aria-label="${name}"] tbody tr`);
  return rows.map((row) => row.split("\t").map((cell) => cell.trim()));
}

async function search(page, query) {
  await page.keyboard.press("/");
  await page.keyboard.type(query);
  const found = await text(page, "#matches");
  await page.keyboard.press("Enter");
  return found;
}

// The colours of a canvas once it is drawn, the commonest first.
function colours(page, selector) {
  return page.locator(selector).evaluate(async (canvas) => {
    await new Promise(requestAnimationFrame);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const counts = new Map();
    for (const pixel of new Uint32Array(data.buffer))
      if (pixel >>> 24 === 255) counts.set(pixel, (counts.get(pixel) ?? 0) + 1);
    return [...counts].sort((a, b) => b[1] - a[1]).map(([pixel]) => pixel);
  });
}

// The first frame brings the news of a resize, and the second has been drawn for it.
const nextFrames = (page) =>
  page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
  });

// Clicks down the middle of the timeline, and gives the title of each slice that it meets.
async function clickDown(page) {
  const { width, height } = await page.locator("#canvas").boundingBox();
  const titles = new Set();
  for (let y = 36; y < height; y += 12) {
    await page.locator("#canvas").click({ position: { x: (176 + width) / 2, y } });
    for (const title of await texts(page, "#chosen h3")) titles.add(title);
  }
  return [...titles];
}

const tours = {
  async figures(page) {
    const seen = {
      verdict: await text(page, "#verdict"),
      figures: await texts(page, "#figures dd"),
      kernels: await table(page, "Kernels"),
      memory: await text(page, "#memory .legend"),
      memoryColours: (await colours(page, "#memory canvas")).length,
      isFolded: await page.locator("#folding").isVisible(),
    };
    await page.getByRole("button", { name: "quick" }).click();
    seen.found = await text(page, "#matches");
    await page.getByRole("button", { name: /^Show all/ }).click();
    const heading = page
      .locator('table[aria-label="Calls"]')
      .getByRole("button", { name: "Count" });
    await heading.press("Enter");
    seen.descending = await table(page, "Calls");
    await heading.press("Enter");
    seen.ascending = await table(page, "Calls");
    return seen;
  },

  async timeline(page) {
    const seen = { whole: await text(page, "#range") };
    seen.found = await search(page, "clEnqueueWriteBuffer");
    seen.call = await text(page, "#chosen");
    seen.line = await text(page, "#chosen .here");
    await page.keyboard.press("Escape");
    await page.keyboard.press("Enter");
    seen.near = await text(page, "#range");
    await page.keyboard.press("ArrowRight");
    seen.next = await text(page, "#chosen h3");
    await page.locator("#chosen .link").press("Enter");
    seen.work = await text(page, "#chosen");
    await page.locator("#stage").press("Enter");
    seen.clicked = await clickDown(page);
    await page.keyboard.press("0");
    seen.again = await text(page, "#range");
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -100);
    await page.keyboard.up("Control");
    await page.waitForFunction((old) => document.getElementById("range").value !== old, seen.again);
    return seen;
  },

  async themes(page) {
    const look = async () => ({
      page: await page.evaluate(() => getComputedStyle(document.body).backgroundColor),
      canvas: (await colours(page, "#canvas")).slice(0, 3),
    });
    const light = await look();
    await page.emulateMedia({ colorScheme: "dark" });
    await page.locator("#theme[aria-pressed=true]").waitFor();
    const dark = await look();
    await page.locator("#theme").press("Space");
    return { light, dark, chosen: await look() };
  },

  async findings(page) {
    const findings = [];
    for (const more of await page.locator("#findings > button").all()) await more.click();
    for (const finding of await page.locator(".finding").all()) {
      await finding.getByRole("button").press("Enter");
      findings.push({
        rule: await text(finding, ".rule"),
        message: await text(finding, "h3"),
        line: await text(finding, ".here"),
        call: await text(page, "#chosen h3"),
        chosen: await text(page, "#chosen"),
        focus: await page.evaluate(() => document.activeElement.id),
      });
    }
    const folding = await page.locator("#folding").textContent();
    return { findings, folding, figures: await texts(page, "#figures dd") };
  },

  async text(page) {
    const seen = { kernels: await table(page, "Kernels") };
    await search(page, "clBuildProgram");
    seen.build = await text(page, "#chosen");
    await page.locator('table[aria-label="Kernels"] .link').click();
    await page.locator("#next").click();
    seen.found = await text(page, "#matches");
    seen.elements = await page.locator("img, main script").count();
    return seen;
  },

  // For docs/report.md: milliseconds from the start of navigation until the page has been drawn.
  open: (page) =>
    page.evaluate(async () => {
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
      return Math.round(performance.now());
    }),

  async narrow(page) {
    const size = page.viewportSize();
    const before = await colours(page, "#canvas");
    await page.setViewportSize({ ...size, width: 100 });
    await nextFrames(page);
    await page.setViewportSize(size);
    await nextFrames(page);
    return { before, after: await colours(page, "#canvas") };
  },

  async empty(page) {
    await page.locator("#stage").press("ArrowRight");
    return { verdict: await text(page, "#verdict"), found: await search(page, "x") };
  },
};

const seen = {};
await withBrowser(executable, async (browser) => {
  for (const visit of visits) {
    const [tour, file] = visit.split("=");
    const { page, complaints } = await openFile(browser, file);
    await page.locator("#report:visible, #loading:has-text('cannot')").waitFor();
    seen[visit] = complaints.length ? {} : await tours[tour](page);
    if (complaints.length) throw new Error(`${visit}: ${complaints.join("\n")}`);
    await page.close();
  }
});
process.stdout.write(JSON.stringify(Object.values(seen)));
