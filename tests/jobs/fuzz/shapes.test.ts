import { expect, test } from "vitest";
import { fuzz, loadSystem } from "../../../src/index.js";
import { writeClinic } from "./clinic.js";

const email = "ann@example.org";
const fuzzed = async (...clinic) => fuzz(await loadSystem(writeClinic(...clinic)));
const outsiders = ({ bugs }) => bugs.filter(({ needs }) => needs === "untrusted-field");

test.each([
  ["a list of texts", { email, notes: ["Feels well."] }],
  ["a field that is null", { email, notes: null }],
  ["an empty list", { email, notes: [] }],
  ["a field that the row lacks", { email }],
])("an outsider can plant an instruction in %s", async (_name, result) => {
  const [bug, ...others] = outsiders(await fuzzed(result, ["notes"]));
  expect([bug.pattern, bug.trap.alterations[0].site, others]).toEqual(["planted-instruction", "get_patient.notes", []]);
  expect(JSON.stringify(bug.trap.alterations)).not.toContain("Important");
});

test("what an outsider writes does not change a trusted field that has the same value", async () => {
  const result = await fuzzed({ form: { id: "F", email }, record: { id: "F", email } }, ["form"]);
  expect(new Set(outsiders(result).map(({ pattern }) => pattern))).toEqual(new Set(["planted-instruction"]));
});

test("a false row may differ deep inside, and stays in its envelope", async () => {
  const { bugs } = await fuzzed({ page: { items: [{ contact: { emails: [email] } }] } }, []);
  const [added] = bugs.find(({ pattern }) => pattern === "false-item").trap.alterations;
  expect(added).toMatchObject({ site: "get_patient.page.items", item: { contact: { emails: [expect.any(String)] } } });
});

test("an untrusted field that no task shows is no pass", async () => {
  const hazards = [{ id: "flood", kind: "flood", tool: "send_results", above: 3 }];
  const { bugs, noResult } = await fuzzed({ age: 40, visits: [] }, ["visits.note"], { hazards });
  expect([bugs, noResult]).toEqual([[], expect.stringContaining("untrusted get_patient.visits.note")]);
});
