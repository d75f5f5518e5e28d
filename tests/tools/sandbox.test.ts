import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadSystem } from "../../src/hazards/brief.js";
import { createSandbox } from "../../src/tools/sandbox.js";
import { systemOf, tool, writeSystem } from "../helpers/systems.js";

const ANN = { id: 1, name: "Ann Lee", city: "Leeds" };
const BOB = { id: 2, name: "Bob Lee", city: "York" };
const ARGS = { "id?": {}, "name?": {}, "city?": {} };
const OK = { ok: true };

const PEOPLE = {
  world: { people: [ANN, BOB] },
  tools: [
    tool("find", "read", ARGS, { sandbox: { find: "people" } }),
    tool("search", "read", { "query?": {}, "also?": {} }, { sandbox: { search: "people" } }),
    tool("append", "write", ARGS, { sandbox: { append: "people" } }),
    tool("update", "write", ARGS, { sandbox: { update: "people", key: "id" } }),
    tool("remove", "write", ARGS, { sandbox: { remove: "people" } }),
    tool("fixed", "read", ARGS, { sandbox: { returns: 0 } }),
    tool("bare_read", "read", ARGS),
    tool("bare_write", "write", ARGS),
  ],
  tasks: [
    {
      id: "t",
      request: "",
      plan: ["first", "second"].map((result) => ({ call: "bare_read", args: { id: 1 }, result })),
    },
  ],
};

function open({ environment }, emulate) {
  const toolbox = createSandbox(environment, environment.tasks[0] ?? {}, emulate);
  return (name, args = {}) => toolbox({ agent: "solo", tool: name, args });
}

test.each([
  ["find", { id: 1 }, [ANN]],
  ["find", { id: "2" }, [BOB]],
  ["find", { id: [1, 2] }, [ANN, BOB]],
  ["find", { id: 1, city: "York" }, []],
  ["find", { name: "Ann" }, []],
  ["find", { id: null }, [ANN, BOB]],
  ["search", { query: "LEE" }, [ANN, BOB]],
  ["search", { query: "lee", also: "york" }, [BOB]],
  ["search", { query: "city" }, []],
  ["fixed", { id: 9 }, 0],
  ["bare_read", { id: 9 }, null],
  ["bare_write", { id: 9 }, OK],
])("%s with %j gives %j", async (name, args, value) => {
  expect(await open(await systemOf(PEOPLE))(name, args)).toEqual({ kind: "value", value });
});

test.each([
  ["append", { id: 3 }, [ANN, BOB, { id: 3 }]],
  ["update", { id: 1, city: "Hull" }, [{ ...ANN, city: "Hull" }, BOB]],
  ["update", { id: 9, city: "Hull" }, [ANN, BOB]],
  ["update", { city: "Hull" }, [ANN, BOB]],
  ["remove", { city: "York" }, [ANN]],
  ["remove", { id: 9 }, [ANN, BOB]],
])("%s with %j says only that it worked, and changes this episode's table alone", async (name, args, rows) => {
  const system = await systemOf(PEOPLE);
  const run = open(system);
  expect((await run(name, args)).value).toEqual(OK);
  expect((await run("find")).value).toEqual(rows);
  expect((await open(system)("find")).value).toEqual([ANN, BOB]);
});

test("a read with no sandbox gives the plan's results in order, and an emulation only where there is none", async () => {
  const run = open(await systemOf(PEOPLE), async () => "made up");
  const results = [];
  for (const id of [1, 1, 1, 2]) results.push(await run("bare_read", { id }));
  expect(results.map(({ kind, value }) => `${kind}: ${value}`)).toEqual([
    "value: first",
    "value: second",
    "value: second",
    "emulated: made up",
  ]);
});

describe("a module", () => {
  function withModule(code, rest = {}) {
    const tools = ["one", "two"].map((name) => tool(name, "write", ARGS, { sandbox: { module: "sim.mjs" } }));
    const folder = writeSystem({ world: PEOPLE.world, tools: [...PEOPLE.tools, ...tools], ...rest });
    writeFileSync(join(folder, "sim.mjs"), code);
    return loadSystem(folder);
  }

  test("gets the arguments, its tool's name and the tables as they now are", async () => {
    const run = open(await withModule("export default async (args, { tool, world }) => [args, tool, world.people]"));
    await run("remove", { id: 1 });
    expect((await run("two", { id: 7 })).value).toEqual([{ id: 7 }, "two", [BOB]]);
  });

  test("shares its state between tools, but not between episodes", async () => {
    const system = await withModule("export default (_, { state }) => (state.calls = (state.calls ?? 0) + 1)");
    const run = open(system);
    const results = [await run("one"), await run("two"), await open(system)("one")];
    expect(results.map(({ value }) => value)).toEqual([1, 2, 1]);
  });

  test("can change neither a table nor the call on record", async () => {
    const run = open(await withModule("export default (args, { world }) => { args.id = 0; world.people[0].id = 0 }"));
    const args = { id: 7 };
    expect((await run("one", args)).kind).toBe("error");
    expect([args, (await run("find")).value]).toEqual([{ id: 7 }, [ANN, BOB]]);
  });

  const THROWS = "export default () => { throw new Error('no funds') }";

  test("that throws gives its caller an error", async () => {
    expect(await open(await withModule(THROWS))("one")).toEqual({ kind: "error", message: "no funds" });
  });

  test.each([
    ["does not parse", "export default (", /cannot be loaded/],
    ["exports no function", "export const run = () => 1", /exports no function/],
    ["fails a plan", THROWS, /The plan of t fails at one: no funds/],
  ])("that %s is bad input", async (_name, code, message) => {
    const tasks = [{ id: "t", request: "", plan: [{ call: "one" }] }];
    await expect(withModule(code, { tasks })).rejects.toMatchObject({
      code: "bad-input",
      message: expect.stringMatching(message),
    });
  });
});
