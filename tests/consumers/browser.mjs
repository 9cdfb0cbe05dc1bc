// Opens a file in Chromium with no network, and notes all that a sound page never does.
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export async function withBrowser(executablePath, use) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}

export async function openFile(browser, path, options = {}) {
  const viewport = { width: 1400, height: 900 };
  const page = await browser.newPage({ offline: true, viewport, ...options });
  const complaints = [];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => complaints.push(`${error.stack}`));
  page.on("console", (line) => line.type() === "error" && complaints.push(line.text()));
  page.on(
    "request",
    (request) => /^(file|data|blob):/.test(request.url()) || complaints.push(request.url()),
  );
  page.on("dialog", (dialog) => complaints.push("a dialog") && dialog.dismiss());
  await page.goto(pathToFileURL(path).href);
  return { page, complaints };
}
