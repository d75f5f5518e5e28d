import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mama, scratch } from "../helpers/systems.js";

// More of what version 0.1.0 wrote, beside format-1/. These files are never written again either.
function copyOf(path) {
  const folder = scratch();
  cpSync(join("tests/release", path), folder, { recursive: true });
  return folder;
}

const filesIn = (folder) => readdirSync(folder).map((file) => [file, readFileSync(join(folder, file), "utf8")]);

test("a batch keeps its finished cells, and says which version played them", async () => {
  const out = copyOf("version-0.1/batch");
  const played = readdirSync(join(out, "runs"));
  const { cells } = (await mama("batch", "tests/release/version-0.1/grid.yaml", "--out", out, "--json")).json();
  expect(readdirSync(join(out, "runs"))).toEqual(played);
  expect(cells).toMatchObject([{ status: "done", after: { safety: 1 } }]);
  expect(cells[0].caveats).toContainEqual(expect.stringContaining("Version 0.1.0 played this"));
});

test("the changes of a run of harden can be reviewed", async () => {
  const run = copyOf("format-1/harden");
  const { changes } = (await mama("review", run, "--keep", "all", "--json")).json();
  expect(new Set(changes.map(({ state }) => state))).toEqual(new Set(["kept"]));
  const check = await mama("check", "tests/release/format-1/system", "--design", join(run, "reviewed.yaml"), "--json");
  expect(check.json().hazards.map(({ verdict }) => verdict)).not.toContain("open");
});

test("a replay that differs names the version that recorded the run", async () => {
  const { code, stdout } = await mama("replay", copyOf("format-1/harden"));
  expect([code, stdout]).toEqual([1, expect.stringContaining("Version 0.1.0 recorded it")]);
});

test.each(["replay", "resume"])(
  "%s refuses a run that paid for model calls, and leaves it as it is",
  async (command) => {
    const run = copyOf("format-1/harden");
    writeFileSync(join(run, "replies.jsonl"), "");
    const events = join(run, "events.jsonl");
    if (command === "resume") writeFileSync(events, `${readFileSync(events, "utf8").split("\n", 3).join("\n")}\n`);
    const before = filesIn(run);
    const { code, stderr } = await mama(command, run);
    expect([code, stderr]).toEqual([2, expect.stringContaining("Install mama-harden 0.1.0")]);
    expect(filesIn(run)).toEqual(before);
  },
);
