import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { builtInSystems } from "../../src/policy/load.js";
import { RunError } from "../../src/support/errors.js";
import { connectBridge } from "../../src/tools/agentdojo/bridge.js";
import { Labels, labelProblems } from "../../src/tools/agentdojo/labels.js";
import { AGENTDOJO_VERSION, PYTHON_VARIABLE, shippedFile } from "../../src/tools/agentdojo/python.js";
import { mama, scratch } from "../helpers/systems.js";

// What needs AgentDojo itself is in tests/external.

beforeEach(() => {
  vi.stubEnv("XDG_CACHE_HOME", scratch());
  vi.stubEnv(PYTHON_VARIABLE, "");
});
afterEach(() => vi.unstubAllEnvs());

test("without the setup, a suite is bad input that names the command", async () => {
  const { code, stderr } = await mama("check", "agentdojo:banking");
  expect(code).toBe(2);
  expect(stderr).toContain("is not set up");
  expect(stderr).toContain("mama setup agentdojo");
});

test("a misspelt name gets a suggestion, with or without the setup", async () => {
  expect((await mama("check", "agentdojo:bankng")).stderr).toContain('Did you mean "banking"?');
  expect((await mama("setup", "agentdoj")).stderr).toContain('Did you mean "agentdojo"?');
});

test("setup says what it needs when there is no Python", async () => {
  const { code, stderr } = await mama("setup", "agentdojo", "--python", join(scratch(), "python"));
  expect(code).toBe(2);
  expect(stderr).toContain("Python 3.11 or later");
});

test("the version that is expected is the one that is pinned", () => {
  expect(readFileSync(shippedFile("requirements.txt"), "utf8")).toContain(`\nagentdojo==${AGENTDOJO_VERSION}\n`);
});

test("the bridge's folder is no built-in system", () => {
  expect(builtInSystems()).not.toContain("agentdojo");
});

test("labels must cover every tool, and say what each write changes", () => {
  const labels = Labels.parse({ description: "", tools: { pay: { effect: "write" }, gone: { effect: "read" } } });
  expect([...labelProblems(labels, ["pay", "look"])].map(({ cause }) => cause)).toEqual([
    "look has no labels.",
    "pay does not say what it writes.",
    'There is no tool "gone".',
  ]);
});

describe.skipIf(process.platform === "win32")("with a shell script for Python", () => {
  /** It answers the question about the version, and runs `asBridge` in the bridge's place. */
  function fakePython(asBridge: string, version = AGENTDOJO_VERSION) {
    const file = join(scratch(), "python");
    writeFileSync(file, `#!/bin/sh\nif [ "$2" = -c ]; then echo ${version}; exit; fi\n${asBridge}\n`, { mode: 0o755 });
    vi.stubEnv(PYTHON_VARIABLE, file);
  }

  test("another version of AgentDojo is refused", async () => {
    fakePython("", "0.1.34");
    const { code, stderr } = await mama("check", "agentdojo:slack");
    expect(code).toBe(2);
    expect(stderr).toContain(`has AgentDojo 0.1.34, not ${AGENTDOJO_VERSION}`);
  });

  test("a bridge that dies leaves a command unfinished, and gives its last words", async () => {
    fakePython("read request; echo MemoryError >&2; exit 1");
    const { code, stderr } = await mama("check", "agentdojo:slack");
    expect(code).toBe(3);
    expect(stderr).toContain("The AgentDojo bridge stopped (exit code 1): MemoryError");
  });

  test.each([
    ["exits", "exit 0"],
    ["writes something else", "read request; echo hello; cat >/dev/null"],
  ])("once a bridge %s, waiting and later requests all fail", async (_what, script) => {
    fakePython(script);
    const bridge = await connectBridge();
    const ask = () => expect(bridge("open", {}, z.unknown())).rejects.toThrow(RunError);
    await Promise.all([ask(), ask()]);
    await ask();
  });

  test("one bridge serves the whole process", async () => {
    fakePython("cat >/dev/null");
    expect(await connectBridge()).toBe(await connectBridge());
  });
});
