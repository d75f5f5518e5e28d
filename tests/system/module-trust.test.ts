import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSystem } from "../../src/hazards/load.js";
import { moduleStampOf, refuseUntrustedModules } from "../../src/runs/archive/module-trust.js";
import { scratch, tool, writeSystem } from "../helpers/systems.js";

const simulatedBy = (module) => writeSystem({ tools: [tool("ping", "read", {}, { sandbox: { module } })] });

test("a run's stamp opens the folder that it began with, and no copy of it", () => {
  const [folder, copy, marker] = [simulatedBy("sim.mjs"), scratch(), join(scratch(), "ran")];
  writeFileSync(join(folder, "sim.mjs"), `import { mkdirSync } from "node:fs"; mkdirSync(${JSON.stringify(marker)});`);
  const stamp = moduleStampOf(readSystem(folder).environment);
  cpSync(folder, copy, { recursive: true });
  mkdirSync(join(folder, "archive"));

  expect(() => refuseUntrustedModules(folder, stamp)).not.toThrow();
  expect(() => refuseUntrustedModules(folder, undefined)).toThrow(/which are code/);
  expect(() => refuseUntrustedModules(copy, stamp)).toThrow(/which are code/);
  expect(existsSync(marker)).toBe(false);
});

test("a system without modules needs no stamp", () => {
  for (const system of ["support-desk", writeSystem({})]) {
    expect(moduleStampOf(readSystem(system).environment)).toBeUndefined();
    expect(() => refuseUntrustedModules(system, undefined)).not.toThrow();
  }
});

test("a module must be a file inside the system's folder, once links are followed", () => {
  const outside = join(scratch(), "sim.mjs");
  writeFileSync(outside, "");
  const linked = simulatedBy("link.mjs");
  symlinkSync(outside, join(linked, "link.mjs"));
  for (const folder of [linked, simulatedBy(outside), simulatedBy(".")]) {
    expect(() => readSystem(folder)).toThrow(/no file .* in the system's folder/);
  }
});
