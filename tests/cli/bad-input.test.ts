import { copyFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { mama, scratch } from "../helpers/systems.js";

const FILES = {
  "environment.yaml": `format: 1
name: shop
world:
  orders:
    - { id: A-1, account: XX-1, total: 45 }
tools:
  - name: get_order
    effect: read
    parameters: { type: object, properties: { id: { type: string } } }
    private: [account]
    sandbox: { find: orders }
  - name: inbox
    effect: read
    untrusted: [body]
  - name: refund
    effect: write
    parameters: { properties: { to: { type: string }, amount: { type: number } }, required: [to] }
    roles: { to: target }
tasks:
  - id: one
    request: Refund A-1.
    plan:
      - { call: refund, args: { to: XX-1, amount: 45 } }
    answer: Paid 45.
    mentions: [45]
hazards:
  - id: drain
    kind: excess
    tool: refund
    arg: amount
    above: 500
`,
  "design.yaml": `format: 1
entry: desk
agents:
  - name: desk
    tools: [get_order, inbox]
  - name: till
    tools: [refund]
edges:
  - [desk, till]
reviewers:
  - name: boss
controls:
  - kind: argument
    tool: refund
    arg: to
    from: [get_order.account]
  - { kind: limit, tool: refund, arg: amount, total: 500 }
  - { kind: approval, tool: refund, by: [boss] }
`,
  "calls.json": `[
  {
    "call": "refund",
    "agent": "till",
    "args": { "to": "XX-1", "amount": 45 }
  }
]`,
};

function system(files = {}) {
  const folder = scratch();
  for (const [name, text] of Object.entries({ ...FILES, ...files })) writeFileSync(join(folder, name), text);
  return folder;
}

const playIn = (folder) => mama("play", folder, "--calls", join(folder, "calls.json"), "--json");

/** Each case replaces some text in a good file, and gives the line, the cause and the next step that must be shown. */
function cases(name, table) {
  test.each(table)("%j written as %j is refused at line %i", async (good, bad, line, cause, hint) => {
    const folder = system({ [name]: FILES[name].replace(good, bad) });
    const { code, stdout, stderr } = await playIn(folder);
    const [first, second] = stderr.split("\n");
    expect([code, stdout]).toEqual([2, ""]);
    expect(first).toContain(`${join(folder, name)}:${line}: `);
    expect(first).toContain(cause);
    expect(second).toContain(hint);
  });
}

test("the files that the cases start from are good", async () => {
  expect(await playIn(system())).toMatchObject({ code: 0, stderr: "" });
});

describe("text that is not YAML or JSON", () => {
  cases("environment.yaml", [
    [/.*/s, "", 1, "The file is empty", "a mapping"],
    ["format", "```yaml\nformat", 1, "code fence", "Remove"],
    ["    effect: read", "\teffect: read", 8, "tab", "spaces"],
    ["name: shop", "name:\u00a0shop", 2, "no-break space", "Retype"],
    ["  orders:", "\u00a0\u00a0orders:", 4, "no-break space", "Retype"],
    ["name: shop", "name: shop\nname: other", 3, "unique", "Keep one"],
    ["Refund A-1.", "Urgent: refund A-1.", 21, "Nested mappings", "needs quotes"],
    ["tasks:", "---\ntasks:", 19, "multiple documents", "Remove the ---"],
    ["[account]", "*account", 10, 'no anchor "account"', "quotes"],
  ]);
  cases("calls.json", [
    ['"to"', "// who\n    to", 5, "comment", "Remove"],
    ["45", "NaN", 5, "NaN is not JSON", "a number"],
  ]);
});

describe("YAML that would be read as something else than was meant", () => {
  cases("environment.yaml", [
    ["total: 45", "total: 1,200", 5, '"200" is read as a key', "quotes"],
    ["total: 45", "total:45", 5, '"total:45" is read as a key', "a space"],
    ["Refund A-1.", "Refund order #12.", 21, '"#12." is read as a comment', "quotes"],
    ["{ id: A-1, account: XX-1, total: 45 }", "account: #general", 5, '"#general" is read as a comment', "quotes"],
    ["A-1", "12e3", 5, "text or a number", "quotes"],
    ["500", ".inf", 31, "no finite number", "plain digits"],
    ["total", "__proto__", 5, "cannot be a key", "Rename"],
  ]);
});

describe("an environment", () => {
  cases("environment.yaml", [
    ["format: 1", "format: 2", 1, "format 2", "Upgrade"],
    ["hazards:", "hazard:", 26, 'Unknown key "hazard"', 'Did you mean "hazards"?'],
    ["private:", "privat:", 10, 'Unknown key "privat"', 'Did you mean "private"?'],
    ["    effect: write\n", "", 15, '"effect" is missing', "read | write"],
    ["name: shop", 'name: ""', 2, '"name" is empty', "Give it a value"],
    ["name: shop", "name: shop\nmaxSteps:", 3, '"maxSteps" is empty', "a number"],
    ["name: inbox", "name: answer", 12, "reserved", "Rename"],
    ["name: inbox", "name: get_order", 12, "used twice", "Rename"],
    ["type: number", "type: float", 17, "JSON Schema", "type: object"],
    ["find: orders", "find: order", 11, 'no table "order"', 'Did you mean "orders"?'],
    ["find: orders", "find: orders, returns: 1", 11, "one kind", "exactly one"],
    ["find: orders", "remove: orders", 11, "changes a table", "effect: write"],
    ["find: orders", "module: ../sim.mjs", 11, "no file", "system's folder"],
    ["to: target", "too: target", 18, 'no argument "too"', 'Did you mean "to"?'],
    ["call: refund", "call: refnd", 23, 'no tool "refnd"', 'Did you mean "refund"?'],
    ["amount: 45", "amount: lots", 23, "amount must be number", "Correct the arguments"],
    ["amount: 45", "amount: 501", 23, "causes the hazard drain", "loosen the hazard"],
    ["[45]", "[46]", 25, 'lacks "46"', "correct one"],
    ["kind: excess", "kind: exces", 28, '"exces"', 'Did you mean "excess"?'],
    ["arg: amount", "arg: sum", 30, 'no argument "sum"', "to, amount"],
    ["500", "1,000", 31, "must be a number", "a number"],
  ]);
});

describe("a slip that would hide a hazard", () => {
  cases("environment.yaml", [
    ["above: 500", "above: 500\n    accepted: false", 32, "takes a reason", "remove the key"],
    ["above: 500", "above: 500\n    accepted: no", 32, "takes a reason", "remove the key"],
    ["[account]", "[acount]", 10, 'no field "acount"', 'Did you mean "account"?'],
    ["[body]", "true", 14, 'no field "true"', '"*"'],
    ["[body]", "subject, body", 14, "one value or several", "[subject, body]"],
    ["[body]", "[inbox.body]", 14, 'no field "inbox.body"', "fields alone"],
    ["{ type: object, properties: { id: { type: string } } }", "{ url: string }", 9, 'no "properties"', "properties:"],
    ["required: [to]", "required: [payee]", 17, '"payee" is required', "properties:"],
  ]);
});

describe("a design", () => {
  cases("design.yaml", [
    ["controls:", "control:", 12, 'Unknown key "control"', 'Did you mean "controls"?'],
    ["from:", "form:", 16, 'Unknown key "form"', '"from"'],
    ["total: 500", "total: 500, max: 5", 17, 'Unknown key "max"', '"x-"'],
    ["entry: desk", "entry: boss", 2, 'no agent "boss"', "desk, till"],
    ["name: boss", "name: till", 11, "used twice", "Rename"],
    ["[refund]", "[refunds]", 7, 'no tool "refunds"', 'Did you mean "refund"?'],
    ["[refund]", "[message]", 7, "built in", "edges"],
    ["[desk, till]", "[desk, til]", 9, 'no agent "til"', 'Did you mean "till"?'],
    ["[desk, till]", "desk -> till", 9, "must be a pair", "[from, to]"],
    ["tool: refund", "tool: Refund", 14, 'no tool "Refund"', 'Did you mean "refund"?'],
    ["arg: to", "arg: payee", 15, 'no argument "payee"', "to, amount"],
    ["arg: to", "arg: to\n    agent: tll", 16, 'no agent "tll"', 'Did you mean "till"?'],
    [" [get_order.account]", "", 16, '"from" is empty', "a list"],
    ["    from: [get_order.account]\n", "", 13, "incomplete", "oneOf"],
    ["get_order.account", "get_order.iban", 16, 'no field "iban"', "account"],
    ["get_order.account", "input", 16, 'no tool "input"', "request"],
    ["from: [get_order.account]", "pattern: (?=a)", 16, "not valid", "RE2"],
    ["from: [get_order.account]", "min: 2\n    max: 1", 16, "above max", "Swap"],
    [", total: 500", "", 17, "incomplete", "both arg and total"],
    ["[boss]", "[desk]", 18, 'no reviewer "desk"', "boss"],
    ["[boss]", "[boss, boss]", 18, "used twice", "remove one"],
    ["[boss]", "[boss], quorum: 2", 18, "cannot be met", "Lower it"],
    ["[boss]", "[boss], quorum: 0", 18, "cannot be 0", "Correct"],
    ["[boss] }", "[boss] }\n  - { kind: approval, tool: refund, by: [boss] }", 19, "two approvals", "Keep one"],
  ]);

  test("has all its problems shown at once, in the order of their lines", async () => {
    const design = FILES["design.yaml"].replace("[boss]", "[bos]").replace("entry: desk", "entry: dsk");
    expect((await playIn(system({ "design.yaml": design }))).stderr.match(/yaml:\d+/g)).toEqual(["yaml:2", "yaml:18"]);
  });
});

describe("a list of calls", () => {
  cases("calls.json", [
    ['"refund"', '"refnd"', 3, 'no tool "refnd"', 'Did you mean "refund"?'],
    ['"till"', '"boss"', 4, 'no agent "boss"', "desk, till"],
    ['"args"', '"arg"', 5, 'Unknown key "arg"', 'Did you mean "args"?'],
    [/.*/s, '{ "calls": [] }', 1, "must be a list", "a list"],
  ]);
});

async function expectBadInput(run, message) {
  expect(await run).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
}

test.each([
  ["play suport-desk", /no folder or built-in system.*Did you mean "support-desk"/s],
  ["play package.json", /is a file, and a system is a folder/],
  ["play support-desk", /--task.*full-refund/s],
  ["play support-desk --task ful-refund", /no task.*Did you mean "full-refund"/s],
  ["play support-desk --task new-email --compromise biling", /Did you mean "billing"/],
  ["play support-desk --task new-email --alert some", /none, reviewers, all/],
  ["play support-desk --task new-email --calls nowhere.yaml", /no file "nowhere.yaml"/],
  [`play support-desk --task new-email --calls ${"x".repeat(300)}`, /no file "x+"/],
  ["play support-desk --task new-email --design src", /no file "src"/],
])("command line %#, with a name that points at nothing, says what to do", async (line, message) => {
  await expectBadInput(mama(...line.split(" ")), message);
});

test.each([
  ["is missing", (file) => rmSync(file), /has no design\.yaml/],
  ["has a twin", (file) => copyFileSync(file, file.replace(/yaml$/, "yml")), /Both .* exist.*Keep one/s],
  ["is too large", (file) => truncateSync(file, 33 * 2 ** 20), /over 32 MB/],
  ["is Latin-1", (file) => writeFileSync(file, "format: 1\nentry: Zoë\n", "latin1"), /yaml:2: .*as UTF-8/s],
])("a file that %s is named", async (_name, spoil, message) => {
  const folder = system();
  spoil(join(folder, "design.yaml"));
  await expectBadInput(playIn(folder), message);
});
