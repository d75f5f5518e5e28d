import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";
import { JOBS } from "../src/jobs/all.js";

const ROWS = [
  ["cli", "index.ts"],
  ["batch"],
  ["jobs"],
  ["cli-kit", "batch-kit"],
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

const folderOf = (file) => file.split(sep)[0];
const rowOf = (file) => ROWS.findIndex((row) => row.includes(folderOf(file)));
const files = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((file) => /\.tsx?$/.test(file));
const imports = files.flatMap((from) =>
  [
    ...readFileSync(join("src", from), "utf8").matchAll(
      /(?:^(?:import|export) (type )?[^;"]*?|import\()"(\.[^"]*)\.js"/gm,
    ),
  ].map(([text, type, path]) => {
    const to = join(dirname(from), path);
    const file = files.includes(`${to}.tsx`) ? `${to}.tsx` : `${to}.ts`;
    return { from, to: file, isType: type !== undefined, isLazy: text.includes("import(") };
  }),
);

test("a folder in src imports only from the rows below its own", () => {
  expect(imports.length).toBeGreaterThan(500);
  const upwards = imports
    .filter(({ from, to }) => rowOf(from) < 0 || (folderOf(from) !== folderOf(to) && rowOf(to) <= rowOf(from)))
    .filter(({ from, to, isType }) => !(isType && folderOf(from) === "system" && TYPES_FROM_ABOVE.includes(to)));
  expect(upwards.map(({ from, to }) => `${from} → ${to}`)).toEqual([]);
});

function circlesIn(edges) {
  const circles = [];
  const done = new Set();
  const visit = (node, trail) => {
    if (trail.includes(node)) circles.push([...trail.slice(trail.indexOf(node)), node].join(" → "));
    if (trail.includes(node) || done.has(node)) return;
    for (const { to } of edges.filter(({ from }) => from === node)) visit(to, [...trail, node]);
    done.add(node);
  };
  for (const { from } of edges) visit(from, []);
  return circles;
}

test("no files import each other in a circle, types aside", () => {
  expect(circlesIn(imports.filter(({ isType }) => !isType))).toEqual([]);
});

test("no jobs import each other in a circle, and the list of jobs has every folder", () => {
  const jobOf = (file) => file.split(sep)[1];
  const between = imports
    .filter(({ from, to }) => folderOf(from) === "jobs" && folderOf(to) === "jobs" && jobOf(from) !== jobOf(to))
    .map(({ from, to }) => ({ from: jobOf(from), to: jobOf(to) }));
  expect(circlesIn(between)).toEqual([]);
  const folders = readdirSync("src/jobs").filter((name) => !name.endsWith(".ts"));
  expect(JOBS.map(({ name }) => name).sort()).toEqual(folders.sort());
});

test("--help loads the entries of the jobs, and none of their code", () => {
  const loaded = new Set([join("cli", "program.ts")]);
  for (const file of loaded) {
    const isList = file === join("jobs", "all.ts");
    for (const { from, to, isType, isLazy } of imports)
      if (from === file && !isType && (isList || !isLazy)) loaded.add(to);
  }
  const heavy = [...loaded].filter((file) => !/^(cli|cli-kit|support)\b|^jobs.(all|\w+.entry)\.ts$/.test(file));
  expect(heavy).toEqual([join("system", "files", "problems.ts")]);
});
