import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readServerConfig } from "../../src/gateway/server-config.js";
import { mama, scratch } from "../helpers/systems.js";

const variable = (name) => `\${${name}}`;

function fileOf(config) {
  const file = join(scratch(), "mcp.json");
  writeFileSync(file, JSON.stringify(config));
  return file;
}
const read = (config) => readServerConfig(fileOf(config), { KEY: "secret", MAMA_GATEWAY_TOKEN: "secret" });

test("every client's layout is read, with its variables filled in", () => {
  const servers = {
    local: { command: "run", args: [variable("GONE:-8")], env: { A: variable("env:KEY") }, autoApprove: [] },
    remote: { type: "http", url: "http://127.0.0.1/mcp", headers: { a: `Bearer ${variable("KEY")}` } },
    off: { command: "never", disabled: true },
  };
  for (const config of [{ mcpServers: servers }, { servers, inputs: [] }, { mcp: { servers } }, servers]) {
    expect(read(config)).toMatchObject([
      { name: "local", kind: "stdio", args: ["8"], env: { A: "secret" } },
      { name: "remote", kind: "http", headers: { a: "Bearer secret" } },
    ]);
  }
});

test("comments, letter case, empty keys and one word for a list are read as meant, and a number as typed", () => {
  const file = join(scratch(), "mcp.json");
  const local = '{"type": "STDIO", "command": "run", "args": 1.10, "env": {"A": 1e3, "B": null}, "headers": null}';
  writeFileSync(file, `// Mine\n{"servers": {"local": ${local}, "off": {"disabled": "Yes"},}}`);
  expect(readServerConfig(file, {})).toEqual([
    { name: "local", kind: "stdio", command: "run", args: ["1.10"], env: { A: "1e3" } },
  ]);
});

test.each(['{"a": {"env": {"secret"}}}', "a: *secret", "a: !secret b"])("the error for %s quotes no value", (text) => {
  const file = join(scratch(), "mcp.yaml");
  writeFileSync(file, text);
  expect(() => readServerConfig(file, {})).toThrow(/yaml:1: (?!.*secret)/);
});

test.each([
  [{ command: "run", env: { A: variable("MAMA_GATEWAY_TOKEN") } }, /asks for MAMA_GATEWAY_TOKEN/],
  [{ command: variable("GONE") }, /needs the variable GONE/],
  [{ url: "http://me:secret@127.0.0.1/" }, /has an unusable url\.$/],
  [{ url: "http://127.0.0.1/", type: "sse" }, /uses sse/],
  [{ command: "run", args: "--key secret" }, /malformed args/],
  [{}, /either a command or a url/],
])("%j is bad input", (server, message) => {
  expect(() => read({ mcpServers: { server } })).toThrow(message);
});

test("the command says what it lacks, and which server did not start", async () => {
  expect(await mama("gateway")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--servers"),
  });
  const servers = fileOf({ shop: { command: join(scratch(), "absent") } });
  const outcome = await mama("gateway", "support-desk", "--servers", servers, "--port", 0);
  expect(outcome).toMatchObject({ code: 3, stderr: expect.stringContaining('"shop"') });
});
