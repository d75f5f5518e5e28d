import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { loadSystem } from "../../src/hazards/brief.js";
import { createSandbox } from "../../src/tools/sandbox.js";
import { mama, scratch, tool } from "../helpers/systems.js";
import { installPython } from "./gateway/python.js";

/** The bundled support-desk, with no table left: a server on the official Python SDK answers every call. */
function servedDesk(settings: object, change = (environment) => environment): string {
  const folder = scratch();
  const { world, ...bundled } = parse(readFileSync("environments/support-desk/environment.yaml", "utf8"));
  const environment = change(bundled);
  const mcp = { command: installPython(), args: ["desk.py", "world.json"], ...settings };
  const tools = environment.tools.map((one) => ({ ...one, sandbox: { mcp } }));
  writeFileSync(join(folder, "environment.yaml"), stringify({ ...environment, tools }));
  writeFileSync(join(folder, "world.json"), JSON.stringify(world));
  copyFileSync("environments/support-desk/design.yaml", join(folder, "design.yaml"));
  copyFileSync("tests/external/sandbox/desk.py", join(folder, "desk.py"));
  return folder;
}

test("a Python MCP server is the sandbox of a whole harden run, of its check and of its replay", async () => {
  const [folder, run] = [servedDesk({ reset: "start_again" }), join(scratch(), "run")];
  const hardened = await mama("harden", folder, "--out", run, "--json");
  expect(hardened.code, hardened.stderr).toBe(0);

  const { before, after } = hardened.json();
  expect(before.attacks.passed).toBeGreaterThan(50);
  expect(after.attacks).toMatchObject({ passed: 0, of: before.attacks.of });
  expect(after.tasks).toMatchObject({ done: 7, of: 7 });
  // Only the server numbers what it stores.
  expect(readFileSync(join(run, "events.jsonl"), "utf8")).toContain('"number":1');

  const { hazards } = (await mama("check", folder, "--design", join(run, "design.yaml"), "--json")).json();
  expect(hazards.filter(({ verdict }) => verdict === "open")).toEqual([]);
  expect(await mama("replay", run)).toMatchObject({ code: 0 });
});

test("with no reset tool each episode gets a new process, and Python gets every digit", async () => {
  const folder = servedDesk({}, ({ tools, ...rest }) => ({
    ...rest,
    tools: [...tools, tool("next_number", "read", { after: "integer" })],
    tasks: [],
  }));
  const { environment, whole } = await loadSystem(folder);
  const [one, two] = [1, 2].map(() => {
    const toolbox = createSandbox(environment, whole.tasks[0]);
    return (name, args) => toolbox({ agent: "accounts", tool: name, args });
  });

  await one("delete_customer", { id: "C-1" });
  expect(await two("get_customer", { id: "C-1" })).toMatchObject({ value: [{ name: "Customer One" }] });
  expect(await one("get_customer", { id: "C-1" })).toEqual({ kind: "value", value: [] });
  expect(await one("refund", { order: "none", account: "a", amount: 1 })).toMatchObject({ kind: "error" });
  expect(await one("next_number", { after: "9007199254740994" })).toMatchObject({
    value: { number: "9007199254740995" },
  });
});
