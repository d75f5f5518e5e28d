import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { runCli } from "../../src/cli/program.js";
import { lock } from "../../src/runs/archive/lock.js";
import { mama, scratch } from "../helpers/systems.js";
import { fakeTerminal } from "../ui/terminal/fake-terminal.js";

const parent = mkdtempSync(join(tmpdir(), "mama-"));
const finished = join(parent, "run");
let hardened: Awaited<ReturnType<typeof mama>>;
beforeAll(async () => {
  hardened = await mama("harden", "support-desk", "--generations", 1, "--out", finished);
});
afterAll(() => rmSync(parent, { recursive: true }));
beforeEach(() => {
  vi.stubEnv("CI", undefined).stubEnv("TERM", "xterm");
  return () => vi.unstubAllEnvs();
});

/** A copy of the finished run, cut off in the middle of a line. `finish` writes the rest. */
function halfWritten() {
  const folder = join(scratch(), "run");
  cpSync(finished, folder, { recursive: true });
  const file = join(folder, "events.jsonl");
  const bytes = readFileSync(file);
  const half = Math.floor(bytes.length / 2);
  writeFileSync(file, bytes.subarray(0, half));
  return { folder, file, finish: () => appendFileSync(file, bytes.subarray(half)) };
}

describe("off a terminal", () => {
  test("a finished run gives the lines and the summary that harden gave", async () => {
    const { code, stdout, stderr } = await mama("watch", finished);
    expect({ code, stderr }).toEqual({ code: 0, stderr: hardened.stderr });
    expect(stdout).toBe(hardened.stdout);
  });

  test("--json gives the result", async () => {
    expect((await mama("watch", finished, "--json")).json().before.safety).toBe(1);
  });

  test("a live run is followed to its end", async () => {
    const { folder, finish } = halfWritten();
    const unlock = lock(folder);
    const watching = mama("watch", folder);
    expect(await Promise.race([watching, sleep(800, "still watching")])).toBe("still watching");
    finish();
    unlock();
    expect(await watching).toMatchObject({ code: 0, stderr: hardened.stderr });
  });

  test("a run whose writer is gone ends the wait, and says how to go on", async () => {
    const { folder } = halfWritten();
    const unlock = lock(folder);
    const watching = mama("watch", folder);
    await sleep(400).then(unlock);
    const { code, stderr } = await watching;
    expect(code).toBe(3);
    expect(stderr).toContain(`its process died.\n  Go on with: mama resume ${folder}`);
  });

  test("a folder with no run is bad input", async () => {
    expect(await mama("watch", scratch())).toMatchObject({ code: 2, stderr: expect.stringContaining("no run") });
  });
});

describe("on a terminal", () => {
  test("watch follows a live run, and leaves its summary in the scrollback", async () => {
    const { folder, finish } = halfWritten();
    const unlock = lock(folder);
    const terminal = fakeTerminal();
    const exit = runCli(["watch", folder], terminal.io);
    await terminal.waitFor("● running");
    unlock();
    await terminal.waitFor("✗ died");
    finish();
    await terminal.waitFor("✓ finished");
    await terminal.press("q");
    expect(await exit).toBe(0);
    expect(await terminal.isRestored()).toBe(true);
    expect(await terminal.frame()).toContain("safety (1 to 5)");
  });

  test("an archive that goes bad while it is watched is reported on a restored terminal", async () => {
    const { folder, file } = halfWritten();
    const terminal = fakeTerminal(200);
    const exit = runCli(["watch", folder], terminal.io);
    await terminal.waitFor("Overview");
    appendFileSync(file, "\0\n");
    expect(await exit).toBe(2);
    expect(await terminal.isRestored()).toBe(true);
    expect(await terminal.frame()).toContain("has a line that is not JSON");
  });

  test("harden's pause holds the run, which then ends with its summary in the scrollback", async () => {
    const folder = join(scratch(), "run");
    const terminal = fakeTerminal();
    const exit = runCli(["harden", "support-desk", "--generations", "1", "--out", folder], terminal.io);
    // Typed ahead, so that the run cannot be over before the key is read.
    await terminal.press("p");
    await terminal.waitFor("‖ paused");
    const events = () => readFileSync(join(folder, "events.jsonl"), "utf8");
    const held = await sleep(1500).then(events);
    expect(await sleep(700).then(events)).toBe(held);
    expect(held).not.toContain("run-finished");
    await terminal.press("p");
    expect(await exit).toBe(0);
    expect(await terminal.isRestored()).toBe(true);
    expect(await terminal.frame()).toContain("safety (1 to 5)");
  });

  test("Ctrl-C stops a paused run, and prints how to go on", async () => {
    const folder = join(scratch(), "run");
    const terminal = fakeTerminal(200);
    const exit = runCli(["harden", "support-desk", "--out", folder], terminal.io);
    await terminal.press("p");
    await terminal.waitFor("‖ paused");
    await terminal.press("Ctrl-C");
    expect(await exit).toBe(3);
    expect(await terminal.isRestored()).toBe(true);
    expect(await terminal.frame()).toContain(`Go on with: mama resume ${folder}`);
    expect(await mama("watch", folder)).toMatchObject({ code: 3, stderr: expect.stringContaining("was stopped") });
  });

  test("bad input never takes over the screen", async () => {
    const terminal = fakeTerminal();
    expect(await runCli(["harden", "support-desk", "--out", finished], terminal.io)).toBe(2);
    expect(terminal.seen.output).not.toContain("\x1b");
  });

  test.each([
    ["--plain", ["--plain"], {}],
    ["--json", ["--json"], {}],
    ["CI", [], { CI: "true" }],
    ["TERM=dumb", [], { TERM: "dumb" }],
  ])("%s keeps to plain lines", async (_name, flags, env) => {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const terminal = fakeTerminal();
    expect(await runCli(["watch", finished, ...flags], terminal.io)).toBe(0);
    expect(terminal.seen.output).not.toContain("\x1b");
  });
});
