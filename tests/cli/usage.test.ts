import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { BASELINES } from "../../src/cli-kit/options.js";
import { AUDIT_FLAGGED } from "../../src/jobs/audit/views/flagged.js";
import { FUZZ_FLAGGED } from "../../src/jobs/fuzz/views/flagged.js";
import { HARDEN_FLAGGED } from "../../src/jobs/harden/views/flagged.js";
import { Baseline, CONFIG_ONLY, flagOf, Settings, settingsFrom } from "../../src/runs/settings.js";
import { groupBy, unique } from "../../src/support/collections.js";
import { mama, scratch } from "../helpers/systems.js";

const silent = { write() {} };
const newProgram = () => createProgram({ stdout: silent, stderr: silent }, async () => {});
const { commands } = newProgram();
const options = commands.flatMap((command) => command.options);
const TEMPLATE = "templates/init";

test("every command's help has examples that its flags accept", async () => {
  for (const command of commands) {
    const { stdout } = await mama(command.name(), "--help");
    const lines = stdout.split("\nExamples:\n")[1].match(/^ {2}mama .*/gm);
    expect(lines.join()).toContain(`mama ${command.name()}`);
    for (const line of lines) {
      const words = [...line.matchAll(/'([^']*)'|\S+/g)].map((word) => word[1] ?? word[0]);
      await newProgram().parseAsync(words.slice(1), { from: "user" });
    }
  }
});

test("a flag is worded the same in every command, but for those whose object differs", () => {
  const wordings = [...groupBy(options, ({ long }) => long)].filter(
    ([, alike]) => unique(alike.map(({ description }) => description.replace(/ \(default: .*/, ""))).length > 1,
  );
  expect(
    wordings
      .map(([flag]) => flag)
      .sort()
      .join(" "),
  ).toBe(
    "--adversary-model --cases --design --designer-model --epsilon --format --generations --model --out --queue --state",
  );
});

test("flags and settings agree on names and defaults, and a report names only flags that its job has", () => {
  const defaults = Settings.parse({});
  expect(
    Object.keys(Settings.shape)
      .filter((key) => !options.some(({ long }) => long === flagOf(key)))
      .sort(),
  ).toEqual(CONFIG_ONLY.toSorted());
  expect(BASELINES).toEqual(Baseline.options);
  for (const [job, keys] of Object.entries({ harden: HARDEN_FLAGGED, fuzz: FUZZ_FLAGGED, audit: AUDIT_FLAGGED })) {
    const own = commands.find((command) => command.name() === job).options;
    for (const key of keys) {
      const { description } = own.find(({ long }) => long === flagOf(key));
      if (defaults[key]) expect(description).toContain(`(default: ${defaults[key]})`);
    }
  }
});

test.each([
  ["hardn travel", 'There is no command "hardn".', 'Did you mean "harden"?'],
  ["help hardn", 'There is no command "hardn".', 'Did you mean "harden"?'],
  ["--json list", "mama has no flag --json.", "Name the command first"],
  ["harden", "mama harden needs <system>.", "Give a folder"],
  ["harden my system", 'mama harden has no use for "system".', "quotes"],
  ["harden travel --generatons=2", "mama harden has no flag --generatons.", "Did you mean --generations?"],
  ["harden travel --zzz", "mama harden has no flag --zzz.", "mama harden --help"],
  ["harden travel --schedule papr", '--schedule cannot be "papr".', 'Did you mean "paper"?'],
  ["harden travel --eta x", '--eta cannot be "x".', "Give a number."],
  ["harden travel --top-k 0", '--top-k cannot be "0".', "Give 1 or more."],
  ["harden travel --top-k 1.5", '--top-k cannot be "1.5".', "Give a whole number."],
  ["harden travel --out=", "--out is empty.", "leave it out"],
  ["harden travel --out", "--out needs a value.", "--out <dir>"],
  ["harden travel --config quik", 'There is no file "quik".', 'Did you mean "quick"?'],
  ["export travel", "mama export needs --format.", "Choose one of: mermaid"],
  ["fuzz --replay x --trials 3", "--replay cannot be used with --trials.", "Leave one"],
  ["play travel --epsilon 2", "--epsilon is for a witness.", "--witness"],
  ["check templates/innit", 'There is no folder or built-in system "templates/innit".', `"${TEMPLATE}"?`],
  [`check travel --design ${TEMPLATE}`, `--design cannot be "${TEMPLATE}".`, `"${TEMPLATE}/design.yaml"?`],
])("mama %s is refused with its cause and a next step", async (line, cause, hint) => {
  const { code, stdout, stderr } = await mama(...line.split(" "));
  expect([code, stdout, stderr.trimEnd().split("\n")]).toEqual([2, "", [cause, expect.stringContaining(hint)]]);
});

test("a run's folder in place of a system is told apart", async () => {
  const folder = join(scratch(), "run");
  mkdirSync(folder);
  for (const file of ["run.json", "design.yaml"]) writeFileSync(join(folder, file), "");
  expect((await mama("check", folder)).stderr).toContain(`add: --design ${folder}/design.yaml`);
});

test("a config may be the JSON itself, and a file with no settings is refused", () => {
  expect(settingsFrom({}, '{"lambda": 0.5}').lambda).toBe(0.5);
  const file = join(scratch(), "config.yaml");
  for (const text of ["", "# generations: 3\n"]) {
    writeFileSync(file, text);
    expect(() => settingsFrom({}, file)).toThrow("holds no settings");
  }
});

test("a call that does not fit its tool is not left to pass for a design that holds", async () => {
  const calls = JSON.stringify([{ call: "refund", args: { account: "XX-9", amount: "5" } }]);
  const { stderr } = await mama("play", TEMPLATE, "--task", "status", "--calls", calls);
  expect(stderr).toMatch(/tests no control.*\n.*refund takes account \(string\) and amount \(number\)/);
});

test("findings count in an estimate, and reports name their folder and mark what was altered", async () => {
  const [bugs, gaps, out] = ["bugs", "gaps", "out"].map((name) => join(scratch(), name));
  const page = (folder) => readFileSync(join(folder, "report.html"), "utf8");
  await mama("fuzz", TEMPLATE, "--out", bugs, "--no-memory", "--trials", 8);
  expect(page(bugs)).toContain('class="altered"');

  await mama("harden", TEMPLATE, "--findings", bugs, "--out", out, "--config", '{"gamma": 2, "generations": 0}');
  expect((await mama("report", out, "--format", "markdown")).stdout).toContain(
    `--config '{"gamma":2}' --findings ${bugs}`,
  );
  await mama("audit", TEMPLATE, "--suite", bugs, "--out", gaps, "--cases", 2);
  expect(page(gaps)).toContain(`--suite ${bugs}`);

  const callsWith = async (...flags) =>
    (await mama("harden", TEMPLATE, "--model", "ollama:any", "--dry-run", "--json", ...flags)).json().most.modelCalls;
  expect(await callsWith("--findings", bugs)).toBeGreaterThan(await callsWith());
});
