import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { loadSystem } from "../../src/hazards/brief.js";
import { completedPlans } from "../../src/hazards/builtin-play.js";
import { readSystem } from "../../src/hazards/load.js";
import { chunksOf } from "../../src/interop/logs/log-files.js";
import { DesignFile } from "../../src/policy/kinds/all.js";
import { Settings } from "../../src/runs/settings.js";
import { UserError } from "../../src/support/errors.js";
import { parseShape } from "../../src/system/files/parse-shape.js";
import { parseSource, readDocument } from "../../src/system/files/read-document.js";
import { readScript } from "../../src/system/files/read-script.js";
import { scratch, tool, writeSystem } from "../helpers/systems.js";
import { SHOP, TEAM } from "../support/shop.js";

const contentOf = ({ environment: { folder, ...environment }, design }) => ({ environment, design });

test("what a file leaves out has the documented default", () => {
  const { environment, design } = readSystem(writeSystem({ tools: [{ name: "ping", effect: "read" }] }));
  expect(environment).toMatchObject({ world: {}, tasks: [], hazards: [], deriveHazards: true, maxSteps: 50 });
  expect(environment.tools[0]).toMatchObject({ severity: "medium", untrusted: [], private: [] });
  expect(design).toMatchObject({ edges: [], reviewers: [], controls: [] });
});

test.each(["yml", "json"])("a system in .%s files is the same system", (ending) => {
  const folder = writeSystem(SHOP, TEAM);
  const expected = contentOf(readSystem(folder));
  for (const stem of ["environment", "design"]) {
    const file = join(folder, `${stem}.yaml`);
    if (ending === "json") writeFileSync(file, JSON.stringify(parse(readFileSync(file, "utf8")), null, "\t"));
    renameSync(file, join(folder, `${stem}.${ending}`));
  }
  expect(contentOf(readSystem(folder))).toEqual(expected);
});

test("a schema may have annotations, references and no arguments at all", () => {
  const tools = [
    { $schema: "http://json-schema.org/draft-07/schema#", title: "None", type: "object", additionalProperties: false },
    { type: "object", properties: {}, strict: true },
    { $ref: "#/$defs/args", $defs: { args: { properties: { to: {} }, required: ["to"] } } },
  ].map((parameters, index) => ({ name: `t${index}`, effect: "read", parameters }));
  expect(readSystem(writeSystem({ tools })).environment.tools).toMatchObject(tools);
});

test("x- keys are kept where they stood, and change nothing else", () => {
  const ping = tool("ping", "read", {}, { "x-team": "ops", sandbox: { returns: 1, "x-why": "fixed" } });
  const { environment } = readSystem(writeSystem({ "x-owner": { name: "Ann" }, tools: [ping] }));
  expect(environment).toMatchObject({ "x-owner": { name: "Ann" }, tools: [ping] });
});

test("a design given apart replaces the folder's, which need not exist", () => {
  const folder = writeSystem(SHOP);
  rmSync(join(folder, "design.yaml"));
  expect(readSystem(folder, join(writeSystem(SHOP, TEAM), "design.yaml")).design.entry).toBe("desk");
});

describe("a file as people save it", () => {
  const TEXT = "name: Zoë\nlines: |\n  one\n  two\n";
  test.each([
    ["Windows line ends", Buffer.from(TEXT.replaceAll("\n", "\r\n"))],
    ["old Mac line ends", Buffer.from(TEXT.replaceAll("\n", "\r"))],
    ["a byte-order mark", Buffer.from(`\ufeff${TEXT}`)],
    ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
    ["document markers", Buffer.from(`---\n${TEXT}---\n`)],
    ["JSON that has comments", Buffer.from('// Hi\n{\n\t"name": "Zoë", /* "a": 1,\n*/ "lines": "one\\ntwo\\n",\n}')],
  ])("reads the same with %s", (_name, bytes) => {
    const file = join(scratch(), "file.yaml");
    writeFileSync(file, bytes);
    expect(readDocument(file).value).toEqual({ name: "Zoë", lines: "one\ntwo\n" });
  });

  test.each([
    ["UTF-16 and no mark", Buffer.from(TEXT, "utf16le"), /UTF-16 with no byte-order mark/],
    ["big-endian UTF-16 and no mark", Buffer.from(TEXT, "utf16le").swap16(), /UTF-16 with no byte-order mark/],
  ])("is refused with %s, as a document and as a log", (_name, bytes, cause) => {
    const file = join(scratch(), "file.json");
    writeFileSync(file, bytes);
    expect(() => readDocument(file)).toThrow(cause);
    expect(() => [...chunksOf(file)]).toThrow(cause);
  });

  test("may hold the replacement character itself", () => {
    const file = join(scratch(), "file.yaml");
    writeFileSync(file, "name: Zo\ufffd");
    expect(readDocument(file).value).toEqual({ name: "Zo\ufffd" });
  });
});

test.each([
  ["007", "007"],
  ["+442071234567", "+442071234567"],
  ["4000111122223333444", "4000111122223333444"],
  ["2024-02-01", "2024-02-01"],
  ["12:30", "12:30"],
  ["NO", "NO"],
  ["45.50", 45.5],
  ["Ann # who pays", "Ann"],
  ["https://shop.test/#top", "https://shop.test/#top"],
  ["'Order #12, or 13'", "Order #12, or 13"],
  ["{ empty: , none: null }", { empty: null, none: null }],
])("in a row, %s is read as %j", (typed, value) => {
  for (const directive of ["", "%YAML 1.1\n---\n"]) {
    expect(parseSource(`${directive}world:\n  cell: ${typed}\n`, "e.yaml").value).toEqual({ world: { cell: value } });
  }
});

test.each([
  ["mentions: [1,200]", /inside a number, or between two/],
  ["oneOf: [5,000]", /inside a number, or between two/],
  ["total: 1.500", /thousands or decimals/],
  ["instructions: Post in #general only.", /read as a comment/],
  ["pattern: order #[0-9]+", /read as a comment/],
  ["args: { to: “Ann” }", /Curly quotes/],
])("%s is refused, since it could be misread", (text, message) => {
  expect(() => parseSource(text, "e.yaml")).toThrow(message);
});

test("a system's files may be named in any letter case, and a wrong ending is pointed out", () => {
  const folder = writeSystem(SHOP, TEAM);
  renameSync(join(folder, "environment.yaml"), join(folder, "Environment.YAML"));
  expect(readSystem(folder).design.entry).toBe("desk");
  renameSync(join(folder, "design.yaml"), join(folder, "design.yaml.txt"));
  expect(() => readSystem(folder)).toThrow(expect.objectContaining({ hint: expect.stringMatching(/Rename.*txt/) }));
});

test("a name that only looks like the right one is explained", () => {
  const folder = writeSystem({ tools: [tool("café", "read")] }, { agents: [{ name: "a", tools: ["cafe\u0301"] }] });
  expect(() => readSystem(folder)).toThrow(expect.objectContaining({ hint: expect.stringContaining("accent") }));
});

test.each([2, "2", 1.5])("format %j is refused with the advice to upgrade, whatever else the file holds", (format) => {
  const [cause, hint] = [expect.stringContaining(`format ${format}`), expect.stringContaining("Upgrade")];
  for (const folder of [writeSystem({ format, tools: [{ new: 1 }] }), writeSystem({}, { format, teams: [] })]) {
    expect(() => readSystem(folder)).toThrow(
      expect.objectContaining({ problems: [expect.objectContaining({ cause, hint })] }),
    );
  }
});

test("anchors and merge keys work", () => {
  const { value } = parseSource("a: &row { x: 1, y: 2 }\nb: { <<: *row, y: 3 }\n", "e.yaml");
  expect(value.b).toEqual({ x: 1, y: 3 });
});

test("what has one possible meaning is read that way", () => {
  const loose = `
format: "1"
entry: 1.10
agents: [{ name: 1.10, tools: refund, instructions: }]
edges:
reviewers: [{ name: boss, human: Yes }]
controls:
  - { kind: LIMIT, tool: refund, arg: amount, total: "500.50" }
  - { kind: ａpproval, tool: refund, by: boss }`;
  expect(parseShape(DesignFile, parseSource(loose, "d.yaml"))).toEqual({
    format: 1,
    entry: "1.10",
    agents: [{ name: "1.10", description: "", instructions: "", tools: ["refund"] }],
    edges: [],
    reviewers: [{ name: "boss", instructions: "", human: true }],
    controls: [
      { kind: "limit", tool: "refund", arg: "amount", total: 500.5 },
      { kind: "approval", tool: "refund", by: ["boss"] },
    ],
  });
});

describe("a reader gives a result or a clear error", () => {
  async function expectClear(read) {
    try {
      await read();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      expect(error.message).toMatch(/:[1-9]\d*: \S/);
      expect(error.hint).toMatch(/\w/);
    }
  }

  test("for any text or bytes", async () => {
    const folder = writeSystem(SHOP);
    const system = readSystem(folder);
    const tokens =
      "\n|  |\t|: |- |? |,|[|]|{|}|&a |*a|<<|!!set |!!int |#|'|\"|---|%|>|1|.inf|~|call|args|format|seed|x-";
    const texts = fc.string({ unit: fc.constantFrom(...tokens.split("|")), maxLength: 20 });
    const law = fc.asyncProperty(fc.oneof(texts, texts, fc.uint8Array()), fc.boolean(), async (content, isJson) => {
      const file = join(folder, isJson ? "any.json" : "any.yaml");
      writeFileSync(file, content);
      await expectClear(() => parseShape(DesignFile, readDocument(file)));
      await expectClear(() => parseShape(Settings, readDocument(file)));
      await expectClear(() => readScript(file, system));
    });
    await fc.assert(law, { numRuns: 300 });
  });

  test("for a valid system with any one value replaced or removed", async () => {
    const controls = [
      { kind: "argument", tool: "email", arg: "to", pattern: ".*", from: ["request", "get_customer.email"] },
      { kind: "row", tool: "refund", from: "get_order", match: { account: "account" }, where: { status: "lost" } },
      { kind: "approval", tool: "refund", by: ["boss"], quorum: 1, when: { arg: "amount", above: 1 }, "x-a": 1 },
    ];
    const hazards = [
      { id: "leak", kind: "leak", tool: "email", from: "get_customer.card" },
      { id: "range", kind: "range", tool: "refund", arg: "amount", min: 0 },
    ];
    const files = {
      environment: { format: 1, name: "shop", ...SHOP, hazards, deriveHazards: true },
      design: { format: 1, entry: "desk", ...TEAM, reviewers: [{ name: "boss" }], controls },
    };
    const pathsIn = (node, path) => [
      path,
      ...Object.entries(typeof node === "object" ? node : {}).flatMap(([key, inner]) => pathsIn(inner, [...path, key])),
    ];
    const odd = [undefined, null, "", "*", "answer", "constructor", -1, [], [[]], { toString: 1 }, { $ref: "#" }];
    const values = fc.oneof(fc.constantFrom(...odd), fc.jsonValue({ maxDepth: 2 }));
    const folder = scratch();
    const law = fc.asyncProperty(fc.constantFrom(...pathsIn(files, []).slice(1)), values, async (path, value) => {
      const changed = JSON.parse(JSON.stringify(files));
      path.slice(0, -1).reduce((node, key) => node[key], changed)[path.at(-1)] = value;
      for (const stem of Object.keys(files))
        writeFileSync(join(folder, `${stem}.yaml`), stringify(changed[stem]) ?? "");
      await expectClear(() => loadSystem(folder));
    });
    await fc.assert(law, { numRuns: 100 });
  });

  test.each([
    ["deep nesting", "[".repeat(5000) + "]".repeat(5000)],
    ["an alias inside itself", "a: &a [*a]"],
    [
      "aliases that multiply",
      Array.from({ length: 12 }, (_, n) => `k${n}: &k${n} [${Array(9).fill(n ? `*k${n - 1}` : "x")}]`).join("\n"),
    ],
  ])("for %s", (_name, text) => {
    expect(() => parseSource(text, "e.yaml")).toThrow(UserError);
  });
});

test("the example in docs/formats.md loads, and its design completes its task", async () => {
  const page = readFileSync(new URL("../../docs/formats.md", import.meta.url), "utf8");
  const folder = scratch();
  for (const [, text, name] of page.matchAll(/```yaml\n(# (\S+)\n[^`]*)```/g)) writeFileSync(join(folder, name), text);
  const { brief, design } = await loadSystem(folder);
  expect(await completedPlans(brief, design)).toHaveLength(1);
});
