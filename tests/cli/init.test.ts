import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { jsonSchemas } from "../../scripts/schemas.js";
import { builtInSystems } from "../../src/policy/load.js";
import { readDocument } from "../../src/system/files/read-document.js";
import { mama, scratch } from "../helpers/systems.js";

const fits = (schemaFile, value) => {
  const validate = new Ajv({ strict: false }).compile(JSON.parse(readFileSync(schemaFile, "utf8")));
  return validate(value) || validate.errors;
};

test("a new system hardens as it is, and keeps every task", { timeout: 60_000 }, async () => {
  const [folder, out] = [join(scratch(), "new", "shop"), join(scratch(), "run")];
  expect((await mama("init", folder)).code).toBe(0);
  expect((await mama("check", folder)).code).toBe(1);
  const { before, after } = (await mama("harden", folder, "--out", out, "--json")).json();
  expect(after.safety).toBeGreaterThan(before.safety);
  expect(after).toMatchObject({ tasks: { done: 2, of: 2 }, heldOutTasks: { done: 1, of: 1 } });
  expect((await mama("check", folder, "--design", join(out, "design.yaml"))).code).toBe(0);
});

test("each new file points editors at a schema that it fits", async () => {
  const folder = scratch();
  await mama("init", folder);
  for (const file of ["environment.yaml", "design.yaml"].map((name) => join(folder, name))) {
    const [, schema] = /^# yaml-language-server: \$schema=(.+)/.exec(readFileSync(file, "utf8"));
    expect(fits(join(folder, schema), readDocument(file).value)).toBe(true);
  }
});

test.each(["design.yaml", "environment.json", "schemas"])("nothing is written beside an existing %s", async (name) => {
  const folder = scratch();
  writeFileSync(join(folder, name), "mine");
  expect((await mama("init", folder)).code).toBe(2);
  expect([readdirSync(folder), readFileSync(join(folder, name), "utf8")]).toEqual([[name], "mine"]);
});

test("a dangling link is not written through", async () => {
  const folder = scratch();
  symlinkSync(join(folder, "elsewhere"), join(folder, "design.yaml"));
  expect((await mama("init", folder)).code).toBe(2);
  expect(readdirSync(folder)).toEqual(["design.yaml"]);
});

describe("the published schemas", () => {
  const yamlIn = (folder) => readdirSync(folder).flatMap((file) => (file.endsWith(".yaml") ? join(folder, file) : []));
  const bundled = {
    environment: builtInSystems().map((name) => `environments/${name}/environment.yaml`),
    design: builtInSystems().map((name) => `environments/${name}/design.yaml`),
    config: yamlIn("configs"),
    grid: yamlIn("configs/grids"),
  };

  test.each(Object.entries(jsonSchemas()))("%s is in step (else run: npx tsx scripts/schemas.ts)", (name, schema) => {
    expect(JSON.parse(readFileSync(`schemas/${name}.schema.json`, "utf8"))).toEqual(schema);
  });

  test.each(Object.entries(bundled))("%s takes the bundled files and x- keys, and no other key", (name, files) => {
    const schema = `schemas/${name}.schema.json`;
    for (const file of files)
      expect(fits(schema, { ...(readDocument(file).value as object), "x-mine": 1 }), file).toBe(true);
    expect(fits(schema, { ...(readDocument(files[0]).value as object), mine: 1 })).not.toBe(true);
  });

  test("are shipped, with the template", () => {
    expect(JSON.parse(readFileSync("package.json", "utf8")).files).toEqual(
      expect.arrayContaining(["schemas", "templates"]),
    );
  });
});
