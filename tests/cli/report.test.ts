import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startScriptedServer } from "../helpers/scripted-server.js";
import { mama, scratch } from "../helpers/systems.js";
import { writeTill } from "../ui/report/runs.js";

const read = (...path: string[]) => readFileSync(join(...path), "utf8");

async function hardened(...flags: string[]) {
  const folder = scratch();
  return { folder, ...(await mama("harden", writeTill(), "--out", folder, ...flags)) };
}

test("a run writes its report and names it, and `report` writes the same file again", async () => {
  const { folder, stdout } = await hardened();
  const file = join(folder, "report.html");
  const first = read(file);
  expect(stdout).toContain(file);

  rmSync(file);
  expect(await mama("report", folder)).toMatchObject({ code: 0, stdout: `The report: ${file}\n`, stderr: "" });
  expect(read(file)).toBe(first);
});

test("--json gives the path, after a run too", async () => {
  const { folder, json } = await hardened("--json");
  const report = join(folder, "report.html");
  expect(json().report).toBe(report);
  expect((await mama("report", folder, "--json")).json()).toEqual({
    report,
    format: "html",
    finished: true,
    confirmed: true,
  });
});

test("--format markdown prints what it writes, and --out moves the file", async () => {
  const { folder } = await hardened();
  const { stdout } = await mama("report", folder, "--format", "markdown");
  expect(stdout).toContain("```mermaid");
  expect(read(folder, "report.md")).toBe(stdout);

  await mama("report", folder, "--format", "markdown", "--out", join(folder, "new", "pr.md"));
  expect(read(folder, "new", "pr.md")).toBe(stdout);
});

test("the command in the report plays the same run", async () => {
  const { folder, json } = await hardened("--epsilon", "2", "--top-k", "3", "--seed", "7", "--json");
  const { stdout } = await mama("report", folder, "--format", "markdown");
  const words = /^mama (harden .*)$/m.exec(stdout)?.[1]?.split(" ") ?? [];
  const again = (await mama(...words, "--out", scratch(), "--json")).json();
  expect([again.after, again.changes]).toEqual([json().after, json().changes]);
});

test("the command that proves the verdicts again keeps the run's threat", async () => {
  const { folder, stdout: summary } = await hardened("--hostile", "exposed");
  const { stdout } = await mama("report", folder, "--format", "markdown");
  for (const text of [summary, stdout]) expect(text).toMatch(/mama check .* --hostile exposed$/m);
  expect(stdout).toMatch(/^mama harden .* --hostile exposed/m);
});

test("a report that cannot be written does not lose the result", async () => {
  const folder = scratch();
  mkdirSync(join(folder, "report.html"));
  const { code, json, stderr } = await mama("harden", writeTill(), "--out", folder, "--json");
  expect(code).toBe(0);
  expect(json().after.safety).toBeGreaterThan(1);
  expect(json().report).toBeUndefined();
  expect(stderr).toContain("The report was not written");
});

test("a run that was killed in the middle of a line is reported as unfinished", async () => {
  const { folder } = await hardened();
  const file = join(folder, "events.jsonl");
  writeFileSync(file, `${read(file).split("\n").slice(0, -3).join("\n")}\n`);
  appendFileSync(file, '{"at":1,"ty');
  const { code, json, stderr } = await mama("report", folder, "--json");
  expect([code, json().finished, json().confirmed]).toEqual([0, false, false]);
  expect(stderr).toContain("Unfinished run");
});

test("a run with a model names it, owns up to its unknown price, and keeps the server's key out", async () => {
  const server = await startScriptedServer(() => ({ refusal: "I will not." }));
  onTestFinished(server.close);
  const model = ["--designer-model", "compatible:shy", "--base-url", `${server.url}?key=SECRET`];
  const { folder } = await hardened(...model, "--generations", "1");
  const { stdout } = await mama("report", folder, "--format", "markdown");
  for (const text of [stdout, read(folder, "report.html")]) {
    expect(text).toMatch(/designer `?compatible:shy/);
    expect(text).toContain("cost is unknown");
    expect(text).toContain("The designer gave no design");
    expect(text).not.toContain("SECRET");
  }
});

test("a folder with no run, an empty run and an unknown format are bad input", async () => {
  const folder = scratch();
  expect(await mama("report", folder)).toMatchObject({ code: 2, stderr: expect.stringContaining("There is no run") });
  writeFileSync(join(folder, "events.jsonl"), "");
  expect(await mama("report", folder)).toMatchObject({ code: 2, stderr: expect.stringContaining("nothing to report") });
  expect((await mama("report", folder, "--format", "pdf")).code).toBe(2);
});
