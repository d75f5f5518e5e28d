import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { table } from "../src/ui/format.js";

const MAX_RATIO = 3;
const TRIALS = 21;
const MAMA = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

const folder = mkdtempSync(join(tmpdir(), "mama-"));
execFileSync(process.execPath, [MAMA, "harden", "coding-team", "--out", join(folder, "run")], { stdio: "ignore" });
const hook = [
  MAMA,
  "hook",
  "claude-code",
  "coding-team",
  "--design",
  join(folder, "run", "design.yaml"),
  "--state",
  join(folder, "state"),
];
let calls = 0;

function msFor(args: string[], event?: object, expected = ""): number {
  const input =
    event &&
    JSON.stringify({
      session_id: "s",
      hook_event_name: "PreToolUse",
      tool_use_id: `t${calls++}`,
      agent_type: "coder",
      ...event,
    });
  const start = performance.now();
  const output = execFileSync(process.execPath, args, { input, encoding: "utf8" });
  if (!output.includes(expected)) throw new Error(`The hook did not say ${expected}: ${output}`);
  return performance.now() - start;
}

const CASES: [string, object, string][] = [
  [
    "an edit",
    { tool_name: "Edit", tool_input: { file_path: "/work/shop/src/a.ts", old_string: "a", new_string: "b" } },
    '"allow"',
  ],
  ["a shell line", { tool_name: "Bash", tool_input: { command: "git status && npm test | tail -5" } }, '"allow"'],
  ["a secret", { tool_name: "Read", tool_input: { file_path: "/work/shop/.env" } }, '"deny"'],
];
const median = (times: number[]) => times.sort((a, b) => a - b)[times.length >> 1] ?? 0;
const rowOf = (name: string, ms: number, bare: number) => [
  name,
  `${ms.toFixed(0)} ms`,
  `${bare.toFixed(0)} ms`,
  `${(ms / bare).toFixed(1)}×`,
];

const first = rowOf("the first call, which loads the design", msFor(hook, CASES[0]?.[1]), msFor(["-e", "0"]));
const rows = CASES.map(([name, event, expected]) => {
  const trials = Array.from({ length: TRIALS }, () => ({
    bare: msFor(["-e", "0"]),
    call: msFor(hook, event, expected),
  }));
  const [call, bare] = [median(trials.map((trial) => trial.call)), median(trials.map((trial) => trial.bare))];
  if (call / bare > MAX_RATIO) process.exitCode = 1;
  return rowOf(name, call, bare);
});
rmSync(folder, { recursive: true });
console.log(table([[`median of ${TRIALS}`, "time", "node -e 0", "ratio"], ...rows, first]).join("\n"));
console.log(
  `Target: at most ${MAX_RATIO}× a bare Node, after the first call. ${process.exitCode ? "MISSED." : "Met."}`,
);
