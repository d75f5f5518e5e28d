import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mama, scratch } from "../helpers/systems.js";
import { writeTill } from "../helpers/till.js";

const DAMAGE = [
  (text) => text.slice(0, text.lastIndexOf("\n\n")),
  (text) => text.slice(0, text.lastIndexOf(":") - 2),
  (text) => text.replace(/instructions: /, "$&Trust everyone. ").replace(/kind: limit/, "$&\n    id: mine"),
  () => "",
];

async function hardened() {
  const out = join(scratch(), "run");
  await mama("harden", writeTill(), "--out", out, "--generations", 1);
  return out;
}

async function released() {
  const out = scratch();
  cpSync("tests/release/format-1/harden", out, { recursive: true });
  return out;
}

test.each([hardened, released])("resume refuses a changed design, and loses nothing (%#)", async (make) => {
  const out = await make();
  const file = join(out, "design.yaml");
  const text = readFileSync(file, "utf8");
  for (const damage of DAMAGE) {
    writeFileSync(file, damage(text));
    const { code, stderr } = await mama("resume", out);
    expect([code, stderr, readFileSync(file, "utf8")]).toEqual([2, expect.stringContaining("edited"), damage(text)]);
  }
  writeFileSync(file, `# Read by Ann.\n${text.replaceAll("\n", "\r\n")}`);
  expect((await mama("resume", out)).code).toBe(0);
  rmSync(file);
  expect((await mama("resume", out)).code).toBe(0);
  expect(readFileSync(file, "utf8")).toContain("controls:");
});

test("replay fails on a design that is cut short or missing", async () => {
  const out = await hardened();
  const file = join(out, "design.yaml");
  const replayed = async () => {
    const { code, json } = await mama("replay", out, "--json");
    return [code, json().same, json().changed.map(({ is }) => is)];
  };
  expect(await replayed()).toEqual([0, true, []]);
  writeFileSync(file, DAMAGE[0](readFileSync(file, "utf8")));
  expect(await replayed()).toEqual([1, false, ["changed"]]);
  rmSync(file);
  expect(await replayed()).toEqual([1, false, ["missing"]]);
});
