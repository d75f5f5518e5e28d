import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";

const ROWS = [
  ["cli", "index.ts"],
  ["batch"],
  ["jobs/eval", "jobs/review"],
  ["jobs/harden"],
  ["jobs/check", "jobs/fuzz", "jobs/audit", "jobs/backtest"],
  ["interop", "gateway"],
  ["ui"],
  ["runs"],
  ["mining"],
  ["attacks"],
  ["proof"],
  ["hazards"],
  ["episode"],
  ["tools"],
  ["guard"],
  ["policy", "models"],
  ["system"],
  ["schema"],
  ["support"],
];
// The two formats name the kinds of control and of hazard, which are defined above them, as types.
const TYPES_FROM_ABOVE = ["policy/kinds/all.ts", "hazards/kinds/all.ts"];

const folderOf = (file) =>
  file
    .split(sep)
    .slice(0, file.startsWith("jobs") ? 2 : 1)
    .join("/");
const rowOf = (file) => ROWS.findIndex((row) => row.includes(folderOf(file)));
const files = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((file) => /\.tsx?$/.test(file));
const imports = files.flatMap((from) =>
  [
    ...readFileSync(join("src", from), "utf8").matchAll(
      /(?:^(?:import|export) (type )?[^;"]*?|import\()"(\.[^"]*)\.js"/gm,
    ),
  ].map(([, type, path]) => {
    const to = join(dirname(from), path);
    return { from, to: files.includes(`${to}.tsx`) ? `${to}.tsx` : `${to}.ts`, isType: type !== undefined };
  }),
);

test("a folder in src imports only from the rows below its own", () => {
  expect(imports.length).toBeGreaterThan(500);
  const upwards = imports
    .filter(({ from, to }) => rowOf(from) < 0 || (folderOf(from) !== folderOf(to) && rowOf(to) <= rowOf(from)))
    .filter(({ from, to, isType }) => !(isType && folderOf(from) === "system" && TYPES_FROM_ABOVE.includes(to)));
  expect(upwards.map(({ from, to }) => `${from} → ${to}`)).toEqual([]);
});

test("no files import each other in a circle, types aside", () => {
  const circles = [];
  const done = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(" → "));
    if (trail.includes(file) || done.has(file)) return;
    for (const { to } of imports.filter(({ from, isType }) => from === file && !isType)) visit(to, [...trail, file]);
    done.add(file);
  };
  for (const file of files) visit(file, []);
  expect(circles).toEqual([]);
});
