import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../scripts/chromium.js";
import { loadSystem } from "../../src/hazards/brief.js";
import { graphOf } from "../../src/jobs/harden/views/team/graph.js";
import { toMermaid } from "../../src/jobs/harden/views/team/mermaid.js";
import { DesignFile } from "../../src/policy/kinds/all.js";
import { shorten, toSafeLine } from "../../src/support/text.js";
import { scratch } from "../helpers/systems.js";
import { archiveOf, eventsOf, HOSTILE, hostileArchive, reportIn } from "../ui/report/runs.js";

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** Opens a page from disk with everything unfolded. Any further request is noted and goes nowhere. */
async function open(markup: string, options: BrowserContextOptions = {}) {
  const file = join(scratch(), "report.html");
  writeFileSync(file, markup);
  const address = pathToFileURL(file).href;
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const seen = { requests: [] as string[], messages: [] as string[] };
  await page.route(
    (url) => url.href !== address,
    (route) => {
      seen.requests.push(route.request().url());
      return route.abort();
    },
  );
  page.on("console", (message) => seen.messages.push(message.text()));
  await page.goto(address, { waitUntil: "networkidle" });
  await page.evaluate("for (const fold of document.querySelectorAll('details')) fold.open = true");
  return { page, ...seen, hasRun: () => page.evaluate("window.ran === 1") };
}

const PLANTED = "<script>window.ran=1</script><img src=x>";

test.each([
  ["with its policy", false],
  ["by escaping alone", true],
])("planted markup runs nothing and requests nothing, %s", async (_, bypassCSP) => {
  const { page, requests, messages, hasRun } = await open(reportIn(await hostileArchive()).page, { bypassCSP });
  for (const place of [".graph svg", "blockquote", ".transcript"])
    expect((await page.locator(place).allTextContents()).join()).toContain("<script>window.ran=1");
  expect(await page.locator("script, img, link, [onload], [onerror], [style], a:not([href^='#'])").count()).toBe(0);
  expect([await hasRun(), requests, messages]).toEqual([false, [], []]);
});

test("the policy alone stops markup that slipped through, which would otherwise run", async () => {
  const markup = reportIn(await hostileArchive()).page.replace("<main>", `<main>${PLANTED}`);
  const [guarded, bare] = [await open(markup), await open(markup, { bypassCSP: true })];
  expect([await guarded.hasRun(), guarded.requests.length]).toEqual([false, 0]);
  expect([await bare.hasRun(), bare.requests.length]).toEqual([true, 1]);
});

test("nothing sticks out of a phone's screen or a drawing, and every link leads somewhere", async () => {
  const desk = archiveOf(await eventsOf(await loadSystem("support-desk")));
  for (const folder of [desk, await hostileArchive()]) {
    const { page } = await open(reportIn(folder).page, { viewport: { width: 360, height: 700 } });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
    const faults = await page.evaluate(() => [
      ...[...document.querySelectorAll("a")]
        .filter(({ hash }) => !document.querySelector(hash))
        .map(({ hash }) => hash),
      ...[...document.querySelectorAll<SVGSVGElement>(".graph svg")].flatMap((svg) => {
        const [drawn, shown] = [svg.getBBox(), svg.viewBox.baseVal];
        return drawn.x < shown.x || drawn.x + drawn.width > shown.x + shown.width ? [svg.ariaLabel] : [];
      }),
    ]);
    expect(faults).toEqual([]);
  }
});

test("it follows a dark screen, and prints light", async () => {
  const { page } = await open(reportIn(await hostileArchive()).page, { colorScheme: "dark" });
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  expect(await background()).toBe("rgb(16, 20, 27)");
  await page.emulateMedia({ media: "print" });
  expect(await background()).toBe("rgb(255, 255, 255)");
});

async function drawnByMermaid(graph: string) {
  const opened = await open("<!doctype html><body></body>");
  const { page } = opened;
  await page.addScriptTag({ path: createRequire(import.meta.url).resolve("@mermaid-js/tiny/dist/mermaid.tiny.js") });
  // With Mermaid's own sanitising at its weakest, so that only our escaping is tested.
  await page.evaluate(`mermaid.initialize({ securityLevel: "loose" });
    mermaid.render("graph", ${JSON.stringify(graph)}).then(({ svg }) => { document.body.innerHTML = svg; })`);
  return opened;
}

test("Mermaid draws one node for each hostile name, and shows the name as it is", async () => {
  const [, graph] = /```mermaid\n(.*?)\n```/s.exec(reportIn(await hostileArchive()).markdown) ?? [];
  const { page, requests, hasRun } = await drawnByMermaid(graph);

  const names = await page.locator(".node b").allTextContents();
  expect(names).toHaveLength(HOSTILE.length + 2);
  const expected = HOSTILE.map((name) => shorten(toSafeLine(name), 40));
  expect(names.map((name) => name.replace(/[\uff04\uff1a]/g, (twin) => twin.normalize("NFKC")))).toEqual(
    expect.arrayContaining(expected),
  );
  expect(await page.locator(".node :is(img, a, i, em, strong, script, math)").count()).toBe(0);
  expect([await hasRun(), requests]).toEqual([false, []]);
});

test("Mermaid shows hostile values of a typed edge, and hostile members of a chat, as text", async () => {
  const design = (rest: object) =>
    DesignFile.parse({ format: 1, entry: "a", agents: ["a", ...HOSTILE].map((name) => ({ name })), ...rest });
  const values = HOSTILE.map((text) => text.slice(0, 28));
  const edges = HOSTILE.map((to, index) => ({ from: "a", to, returns: { enum: [values[index]] } }));
  const after = design({ edges, chats: [{ name: "direction LR", members: HOSTILE }] });
  const before = design({ edges: [HOSTILE.slice(0, 2), HOSTILE.slice(0, 2).reverse()] });
  const { page, requests, hasRun } = await drawnByMermaid(toMermaid(graphOf(after, before)).join("\n"));

  expect(await page.locator(".node").count()).toBe(HOSTILE.length + 2);
  expect((await page.locator(".edgeLabel").allTextContents()).join()).toContain(`reply only ${values[0]}`);
  expect(await page.locator("svg :is(img, a, i, em, strong, script, math)").count()).toBe(0);
  expect([await hasRun(), requests]).toEqual([false, []]);
});
