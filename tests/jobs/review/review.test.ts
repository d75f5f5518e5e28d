import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { runCli } from "../../../src/cli/program.js";
import { nameOf } from "../../../src/policy/controls.js";
import { mama, scratch, tool, writeSystem } from "../../helpers/systems.js";
import { fakeTerminal } from "../../ui/terminal/fake-terminal.js";

const parent = mkdtempSync(join(tmpdir(), "mama-"));
const [system, original] = [join(parent, "till"), join(parent, "run")];
let hardened: { after: { attacks: object; unseenTasks: { done: number; of: number }; reviewsPerTask: number } };

/** A clerk who pays, and need not wipe. Only one task pays twice, so a limit that is mined without it refuses it. */
function writeTill(): string {
  const pay = (to: string, amount: number) => ({ call: "pay", args: { to, amount } });
  const task = (id: string, request: string, ...plan: object[]) => ({ id, request, plan, answer: "Done." });
  return writeSystem(
    {
      tools: [
        tool("pay", "write", { to: "string", amount: "number" }, { roles: { to: "target", amount: "amount" } }),
        tool("wipe", "write", {}),
      ],
      tasks: [
        task("ann", "Pay ann 5.", pay("ann", 5)),
        task("bob", "Pay bob 6.", pay("bob", 6)),
        task("cy", "Pay cy 9000.", pay("cy", 9000)),
      ],
    },
    { agents: [{ name: "clerk", instructions: "Pay.", tools: ["pay", "wipe"] }] },
  );
}

const json = async (...words: string[]) => {
  const { code, stdout, stderr } = await mama(...words, "--json");
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
};
async function copyOfRun(): Promise<string> {
  if (!existsSync(original)) {
    cpSync(writeTill(), system, { recursive: true });
    hardened = await json("harden", system, "--out", original);
  }
  const folder = join(scratch(), "run");
  cpSync(original, folder, { recursive: true });
  return folder;
}
const designIn = (folder: string, file = "reviewed.yaml") => parse(readFileSync(join(folder, file), "utf8"));
const controlIn = (folder: string, name: string) =>
  designIn(folder).controls.find((one: never) => nameOf(one) === name);
const REVIEWER = '"reviewer" joins, to review calls';
afterAll(() => rmSync(parent, { recursive: true }));

test("with nothing decided, the figures are the run's own, unseen tasks too, and nothing is written", async () => {
  const folder = await copyOfRun();
  const { figures, design, changes } = await json("review", folder);
  const { attacks, unseenTasks, reviewsPerTask } = hardened.after;
  expect(unseenTasks.done).toBeLessThan(unseenTasks.of);
  expect(figures.yours).toMatchObject({ unseenTasks, reviewsPerTask });
  expect(attacks).toMatchObject(figures.yours.attacks);
  expect([design, existsSync(join(folder, "reviewed.yaml"))]).toEqual([null, false]);
  expect(JSON.stringify(changes)).not.toContain("new instructions");
});

test("a rejection moves the figures, and the agent is no longer told that rule", async () => {
  const folder = await copyOfRun();
  const { figures } = await json("review", folder, "--reject", "limit:pay.amount", "--lock", "all");
  expect(figures.yours.unseenTasks.done).toBeGreaterThan(figures.run.unseenTasks.done);
  expect(figures.yours.attacks.harm).toBeGreaterThan(figures.run.attacks.harm);
  const { agents, rejected, controls } = designIn(folder);
  expect(rejected).toEqual(["limit:pay.amount"]);
  expect(controls.map(({ locked }: never) => locked)).toEqual(controls.map(() => true));
  expect(designIn(folder, "design.yaml").agents[0].instructions).toContain("in total amount");
  expect(agents[0].instructions).not.toContain("in total amount");
  expect(agents[0].instructions).toContain("pay.to must come from");
  expect(readFileSync(join(folder, "design.yaml"), "utf8")).toBe(readFileSync(join(original, "design.yaml"), "utf8"));
});

test("no rejected change comes back in the next harden, though it does when it is only deleted", async () => {
  const [folder, next, control] = [await copyOfRun(), join(scratch(), "next"), join(scratch(), "control")];
  const { changes, design, harden } = await json("review", folder, "--reject", "all");
  expect(harden).toContain(`mama harden ${system} --design ${design}`);
  const made = async (out: string) =>
    (await json("harden", system, "--design", design, "--out", out)).changes.map(({ change }: never) => change);
  const rejected = changes.map(({ change }: never) => change);
  expect(rejected.length).toBeGreaterThan(3);
  expect((await made(next)).filter((change: string) => rejected.includes(change))).toEqual([]);
  writeFileSync(design, JSON.stringify({ ...designIn(folder), rejected: undefined }));
  expect(await made(control)).toEqual(expect.arrayContaining(rejected));
});

test("an edited control is not put back as it was", async () => {
  const [folder, next] = [await copyOfRun(), join(scratch(), "next")];
  const { design } = await json("review", folder, "--edit", "limit:pay=calls: 50");
  await json("harden", system, "--design", design, "--out", next);
  const limits = designIn(next, "design.yaml").controls.filter((one: never) => nameOf(one) === "limit:pay");
  expect(limits).toMatchObject([{ calls: 50 }]);
});

test("a rejected rule that asks does not come back as one that refuses", async () => {
  const [folder, next] = [await copyOfRun(), join(scratch(), "next")];
  const { design } = await json("review", folder, "--generation", "1", "--reject", "limit:pay.amount:ask");
  await json("harden", system, "--design", design, "--out", next);
  expect(designIn(next, "design.yaml").controls.map(nameOf).join()).not.toContain("limit:pay.amount");
});

test("changes fall with one that they need, and come back with it", async () => {
  const folder = await copyOfRun();
  const number = String((await json("review", folder)).changes.find(({ name }: never) => name === REVIEWER).number);
  const stateOf = async (name: string, ...flags: string[]) =>
    (await json("review", folder, ...flags)).changes.find((one: { name: string }) => one.name === name);
  expect(await stateOf("approval:pay", "--reject", number)).toMatchObject({
    state: "dropped",
    cause: expect.stringContaining("reviewer"),
  });
  expect(designIn(folder).rejected).toEqual([REVIEWER]);
  expect((await mama("check", system, "--design", join(folder, "reviewed.yaml"))).code).not.toBe(2);
  expect((await stateOf("approval:pay", "--undo", number)).state).toBe("undecided");
  expect((await stateOf(REVIEWER, "--reject", "approval:pay")).state).toBe("dropped");
});

test.each([
  [["--edit", "limit:pay=calls: many"], /not valid.*calls/],
  [["--edit", "limit:pay=cals: 4"], /cals[\s\S]*calls/],
  [["--edit", "limit:pay=calls:4"], /colon needs a space/],
  [["--edit", "limit:pay=calls: [4"], /not valid/],
  [["--edit", "limit:pay=tool: wipe"], /cannot change `tool`/],
  [["--edit", "approval:pay=by: [nobody]"], /no reviewer "nobody"/],
  [["--edit", "clerk loses wipe=a: 1"], /nothing to edit/],
  [["--lock", "clerk loses wipe"], /Only a control/],
  [["--reject", "99"], /no change "99"/],
  [["--reject", "1", "--keep", "1"], /both rejected and kept/],
  [["--generation", "99"], /no design in generation 99/],
])("%j says why it cannot be done, and writes nothing", async (flags, why) => {
  const folder = await copyOfRun();
  const { code, stderr } = await mama("review", folder, ...flags);
  expect([code, existsSync(join(folder, "review.json"))]).toEqual([2, false]);
  expect(stderr).toMatch(why);
});

test("it writes over neither the run's own files, the system's design, nor a reviewed design that was edited", async () => {
  const folder = await copyOfRun();
  const link = join(scratch(), "link");
  symlinkSync(folder, link);
  rmSync(join(folder, "design.yaml"));
  for (const out of [join(link, "design.yaml"), join(folder, "frontier", "new.yaml"), join(system, "design.yaml")])
    expect((await mama("review", folder, "--keep", "all", "--out", out)).stderr).toContain("--out another file");
  const { design } = await json("review", folder, "--keep", "all");
  writeFileSync(design, "# mine\n", { flag: "a" });
  expect((await mama("review", folder, "--reject", "1")).code).toBe(2);
  expect(readFileSync(design, "utf8")).toContain("# mine");
});

describe("on a terminal", () => {
  beforeEach(() => {
    vi.stubEnv("CI", undefined).stubEnv("TERM", "xterm");
  });
  async function open(folder: string, ...size: number[]) {
    const terminal = fakeTerminal(...size);
    const ended = runCli(["review", folder], terminal.io);
    await terminal.waitFor("y keep");
    const goTo = async (text: string) => {
      const row = (frame: string) => frame.split("\n").find((line) => line.includes("❯"));
      for (let frame = await terminal.press("g"), left = 20; !row(frame)?.includes(text) && left > 0; left--)
        frame = await terminal.press("j");
    };
    return { ...terminal, ended, goTo };
  }

  test("the figures follow a key, a bad edit says why, and Ctrl-C loses neither a decision nor a half-typed edit", async () => {
    const folder = await copyOfRun();
    const ui = await open(folder);
    await ui.goTo("in total amount");
    await ui.press("n");
    await ui.waitFor(/attacks that pass.*worse\n.*unseen tasks kept.*better/);
    expect(designIn(folder).rejected).toEqual(["limit:pay.amount"]);
    await ui.goTo("calls per episode");
    expect(await ui.press("e", "x", "Enter")).toContain("The edit is not valid");
    await ui.press("Backspace", "0", "Ctrl-C");
    expect([await ui.ended, await ui.isRestored()]).toEqual([0, true]);
    expect(await ui.frame()).toContain("Harden from it: mama harden");

    const { calls } = controlIn(folder, "limit:pay");
    const again = await open(folder, 40, 10);
    await again.press("e", "Enter", "l", "q");
    await again.ended;
    expect(controlIn(folder, "limit:pay")).toMatchObject({ calls: calls * 10, locked: true });
    expect(designIn(folder).rejected).toContain("limit:pay.amount");
  });
});
