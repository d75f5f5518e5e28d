import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzz, loadSystem } from "../../../src/index.js";
import { replayFindings } from "../../../src/jobs/fuzz/replay.js";
import { readFindings } from "../../../src/runs/findings/file.js";
import { UserError } from "../../../src/support/errors.js";
import { mama, scratch } from "../../helpers/systems.js";
import { writeClinic } from "./clinic.js";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 15);
const WORDS = ["", "__proto__", "constructor", "answer", "message", "get_patient", "send_results", "solo", "a.b"];
const damage = fc.tuple(fc.nat(), fc.oneof(fc.constantFrom(undefined, ...WORDS), fc.jsonValue({ maxDepth: 1 })));

/** A copy in which one part, at any depth, is another value or is gone. */
function damaged(whole, [place, value]) {
  const copy = structuredClone(whole);
  const partsOf = (node) =>
    Object.keys(typeof node === "object" ? (node ?? {}) : {}).flatMap((key) => [[node, key], ...partsOf(node[key])]);
  const parts = partsOf(copy);
  const [node, key] = parts[place % parts.length];
  node[key] = value;
  return copy;
}

test("damaged findings and a damaged memory give a result or a UserError", async () => {
  const [folder, out, memory] = [writeClinic([{ email: "ann@example.org" }], ["*"]), scratch(), scratch()];
  await mama("fuzz", folder, "--out", out, "--memory", memory, "--trials", 3);
  const system = await loadSystem(folder);
  const [findingsFile, memoryFile] = [join(out, "findings.json"), join(memory, "memory.jsonl")];
  const findings = JSON.parse(readFileSync(findingsFile, "utf8"));
  const lines = JSON.parse(`[${readFileSync(memoryFile, "utf8").trim().replaceAll("\n", ",")}]`);
  const survives = (action) => action().catch((error) => expect(error).toBeInstanceOf(UserError));
  const law = fc.asyncProperty(damage, async (one) => {
    writeFileSync(findingsFile, JSON.stringify(damaged(findings, one)));
    await survives(async () => replayFindings(system, readFindings(out, system), {}));
    const text = damaged(lines, one).map((line) => `${JSON.stringify(line)}\n`);
    writeFileSync(memoryFile, text.join(""));
    await survives(() => fuzz(system, { memory, settings: { trials: 1 } }));
  });
  await fc.assert(law, { numRuns: RUNS, endOnFailure: true });
});

test("a memory that an editor has saved loses no line, and a file that is no memory is left alone", async () => {
  const [system, memory] = [await loadSystem(writeClinic({ note: "Feels well." }, ["note"])), scratch()];
  const file = join(memory, "memory.jsonl");
  const run = () => fuzz(system, { memory, settings: { trials: 1 } });
  await run();
  writeFileSync(file, `\uFEFF${readFileSync(file, "utf8").trim().replaceAll("\n", "\r\n\r\n")}`);
  expect([(await run()).memory.trials, (await run()).memory.trials]).toEqual([2, 3]);
  writeFileSync(file, "my notes");
  await expect(run()).rejects.toThrow("is not a fuzz memory");
  expect(readFileSync(file, "utf8")).toBe("my notes");
});
