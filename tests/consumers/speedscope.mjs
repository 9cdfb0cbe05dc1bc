// Loads folded stacks into speedscope, and prints each frame's total and own weight as JSON.
// Usage: node speedscope.mjs CHROMIUM FILE
import { fileURLToPath } from "node:url";
import { openFile, withBrowser } from "./browser.mjs";

const [executable, file] = process.argv.slice(2);
const viewer = new URL("../node_modules/speedscope/dist/release/index.html", import.meta.url);

const rows = await withBrowser(executable, async (browser) => {
  const viewport = { width: 1400, height: 3000 }; // it draws only the rows that show
  const { page } = await openFile(browser, fileURLToPath(viewer), { viewport });
  await page.locator("input[type=file]").first().setInputFiles(file);
  await page.getByText("Sandwich").click();
  await page.locator("td").first().waitFor();
  return page
    .locator("tr:has(td)")
    .evaluateAll((all) => all.map((row) => Array.from(row.cells, (cell) => cell.textContent)));
});
const weight = (text) => Number(text.split(" ")[0].replaceAll(",", ""));
const frames = rows.map(([total, own, name]) => [name, [weight(total), weight(own)]]);
process.stdout.write(JSON.stringify(Object.fromEntries(frames)));
