import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, test } from "vitest";

const ROWS = [
  ["cli", "index.ts"],
  ["views"],
  ["batch"],
  ["connect"],
  ["evaluate", "fuzz", "audit"],
  ["game"],
  ["proof"],
  ["scoring"],
  ["episode"],
  ["guard"],
  ["models", "archive"],
  ["system"],
  ["support"],
];
const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));

test("a folder in src imports only from the rows below its own", () => {
  const files = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((file) => /\.tsx?$/.test(file));
  const imports = files.flatMap((file) =>
    [...readFileSync(join("src", file), "utf8").matchAll(/(?:from |import\(?)\s*"(\.[^"]*)"/g)].map(([, path]) => ({
      file,
      from: file.split(sep)[0],
      to: join(dirname(file), path).split(sep)[0],
    })),
  );
  expect(imports.length).toBeGreaterThan(500);
  expect(imports.filter(({ from, to }) => rowOf(from) < 0 || (from !== to && rowOf(to) <= rowOf(from)))).toEqual([]);
});
