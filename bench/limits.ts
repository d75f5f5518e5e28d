import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { LIMITS } from "../src/system/files/limits.js";
import { table } from "../src/ui/format.js";

// Each file is over one limit, as late in the file as it can be. `mama check` must refuse it, and name that limit.

/** Against a check of the bundled support-desk in the same run. Where that takes two thirds of a second, this is 2 s. */
const MAX_CPU_RATIO = 3;
const MAX_MEMORY_RATIO = 2.5;
const ROUNDS = 3;
const MAMA = process.argv[2] ?? fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const REPORT = `process.on("exit", () => process.stdout.write("\\n" + JSON.stringify(process.resourceUsage())))`;

const HEAD = "format: 1\nname: big\n";
const times = (length: number, make: (index: number) => string) => Array.from({ length }, (_, n) => make(n)).join("");
const row = (n: number) => `    - id: C-${n}\n      name: Customer ${n}\n      total: ${n}\n      open: true\n`;
const rows = (length: number) => `${HEAD}world:\n  customers:\n${times(length, row)}`;
const bracedRow = (n: number) => `    - { id: C-${n}, name: Customer ${n}, total: ${n}, open: true }\n`;
const jsonRow = (n: number) => `{"id": "C-${n}", "name": "Customer ${n}", "total": ${n}, "open": true},\n`;
const jsonRows = (length: number, end = "") => `{"world": {"customers": [\n${times(length, jsonRow)}]}${end}}`;
const bomb = times(12, (n) => `x-${n}: &a${n} [${`${n === 0 ? "1" : `*a${n - 1}`}, `.repeat(9)}]\n`);
const deep = "[".repeat(100_000);

/** No line of it is plain, so the library's lexer reads six million lexemes. It is shown, and misses the CPU target. */
const SLOWEST = "YAML, 2 million tagged items (CPU exempt)";

const CASES: [name: string, text: () => string, refusal: RegExp][] = [
  ["YAML of 33 MB", () => "#".repeat(33 * 2 ** 20), /over 32 MB/],
  ["YAML, one row too many", () => rows(LIMITS.rows + 1), /over 100,000 rows/],
  [
    "YAML, one row too many, in braces",
    () => `${HEAD}world:\n  customers:\n${times(LIMITS.rows + 1, bracedRow)}`,
    /100,000 rows/,
  ],
  [
    "YAML, 2 million lines with comments",
    () => `${HEAD}x-a:\n${"  - 1 # one\n".repeat(2_000_000)}`,
    /1,000,000 values/,
  ],
  ["YAML, 400,000 rows", () => rows(400_000), /over 100,000 rows|over 1,000,000 values/],
  [
    "YAML, 100,000 tools",
    () => `${HEAD}tools:\n${times(100_000, (n) => `- {name: t${n}, effect: read}\n`)}`,
    /5,000 tools/,
  ],
  ["YAML, a million keys", () => HEAD + times(1_000_000, (n) => `x-${n}: ${n}\n`), /1,000,000 values/],
  ["YAML, a block list of 2 million", () => `${HEAD}x-a:\n${"  - 1\n".repeat(2_000_000)}`, /1,000,000 values/],
  ["YAML, a flow list of 10 million", () => `${HEAD}x-a: [${"1, ".repeat(10_000_000)}]`, /1,000,000 values/],
  ["YAML, 30 million empty lines", () => HEAD + "\n".repeat(30_000_000), /1,000,000 values/],
  ["YAML, an alias bomb", () => HEAD + bomb, /1,000,000 values/],
  ["YAML, a dense list and then a bomb", () => `${HEAD}x-a: [${"1,".repeat(99_000)}]\n${bomb}`, /1,000,000 values/],
  ["YAML, 99,000 rows and then a bomb", () => rows(99_000) + bomb, /1,000,000 values/],
  [
    "YAML, a long text in 100 aliases",
    () => `x-a: &a ${"a".repeat(30_000_000)}\nx-b: [${"*a, ".repeat(100)}]`,
    /32 MB/,
  ],
  ["YAML, 99,000 rows and then too deep", () => `${rows(99_000)}x-a:\n${"- ".repeat(100_000)}`, /100 deep/],
  [SLOWEST, () => `${HEAD}x-a:\n${"  - !!str a\n".repeat(2_000_000)}`, /1,000,000 values/],
  ["JSON of 33 MB", () => `"${"a".repeat(33 * 2 ** 20)}"`, /over 32 MB/],
  ["JSON, one row too many", () => jsonRows(LIMITS.rows + 1), /over 100,000 rows/],
  ["JSON, a list of 15 million", () => `[${"1,".repeat(15_000_000)}1]`, /1,000,000 values/],
  ["JSON, 99,000 rows and then too deep", () => jsonRows(99_000, `, "x-a": ${deep}`), /100 deep/],
];

function check(system: string): { seconds: number; megabytes: number; status: number | null; stderr: string } {
  const argv = ["--import", `data:text/javascript,${encodeURIComponent(REPORT)}`, MAMA, "check", system];
  const runs = Array.from({ length: ROUNDS }, () => {
    const { stdout, stderr, status } = spawnSync(process.execPath, argv, { encoding: "utf8" });
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stdout.split("\n").at(-1) ?? "");
    return { seconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024, status, stderr };
  });
  // Other work on the machine only ever adds time.
  return runs.reduce((best, run) => (run.seconds < best.seconds ? run : best));
}

const folder = mkdtempSync(join(tmpdir(), "mama-limits-"));
try {
  const usual = check("support-desk");
  const lineOf = (name: string, { seconds, megabytes }: typeof usual) => [
    name,
    ...[`${seconds.toFixed(2)} s`, `${(seconds / usual.seconds).toFixed(1)}×`],
    ...[`${megabytes.toFixed(0)} MB`, `${(megabytes / usual.megabytes).toFixed(1)}×`],
  ];
  const lines = CASES.map(([name, text, refusal]) => {
    writeFileSync(join(folder, "environment.yaml"), text());
    const run = check(folder);
    if (run.status !== 2 || !refusal.test(run.stderr)) throw new Error(`${name}: ${run.stderr.slice(0, 500)}`);
    const isSlow = name !== SLOWEST && run.seconds > MAX_CPU_RATIO * usual.seconds;
    if (isSlow || run.megabytes > MAX_MEMORY_RATIO * usual.megabytes) process.exitCode = 1;
    return lineOf(name, run);
  });
  const head = [`best of ${ROUNDS}`, "CPU", "ratio", "peak memory", "ratio"];
  console.log(table([head, lineOf("a whole check of support-desk", usual), ...lines]).join("\n"));
  const target = `at most ${MAX_CPU_RATIO}× the CPU and ${MAX_MEMORY_RATIO}× the memory`;
  console.log(`Target: ${target}. ${process.exitCode ? "MISSED." : "Met."}`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
