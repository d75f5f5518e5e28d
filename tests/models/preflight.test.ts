import { expect, test } from "vitest";
import { preflight } from "../../src/models/preflight.js";
import type { Script } from "../helpers/scripted-server.js";
import { CALL, failure, PROVIDERS, scripted, WITH_TOOL } from "./support.js";

const AUTO = { name: "compatible:test", toolCalls: "auto", signal: CALL.signal } as const;
const PROBE = { name: "get_weather", args: { city: "Paris" } };

test.each(PROVIDERS)("%s passes natively, on a second try too", async (provider) => {
  const { model } = await scripted(provider, [{ text: "Sunny" }, { calls: [PROBE] }]);
  expect(await preflight(model, AUTO)).toEqual({ model, toolCalls: "native" });
});

test.each([{ text: "Sunny" }, failure(400, { message: "This model does not support tools" })])(
  "auto falls back to constrained calls after %j",
  async (native) => {
    const script: Script = ({ tools }) =>
      tools.length > 0 ? native : { json: { action: { tool: PROBE.name, args: PROBE.args } } };
    const checked = await preflight((await scripted("compatible", script)).model, AUTO);
    expect(checked.toolCalls).toBe("constrained");
    expect((await checked.model(WITH_TOOL, CALL)).calls).toHaveLength(1);
  },
);

test.each([
  [{ text: '<tool_call>{"name":"get_weather","arguments":{}}</tool_call>' }, /wrote a tool call into its text/],
  [{ json: { action: { reply: "Sunny" } } }, /only answered "Sunny"/],
  [{ calls: [{ ...PROBE, args: {} }] }, /malformed arguments/],
  [{ refusal: "No." }, /refused/],
])("a model that gives %j stops the run with the cause", async (reply, cause) => {
  const { model } = await scripted("compatible", [reply]);
  await expect(preflight(model, AUTO)).rejects.toMatchObject({
    name: "RunError",
    code: "no-tool-calls",
    message: expect.stringMatching(cause),
  });
});

test("native never falls back, and says what to try", async () => {
  const { model, requests } = await scripted("compatible", [{ text: "Sunny" }]);
  const checking = preflight(model, { ...AUTO, toolCalls: "native" });
  await expect(checking).rejects.toMatchObject({ hint: expect.stringContaining("--tool-calls constrained") });
  expect(requests.every(({ tools }) => tools.length === 1)).toBe(true);
});

test("a dead key is reported as such", async () => {
  const { model } = await scripted("openai", [failure(401, {})]);
  await expect(preflight(model, AUTO)).rejects.toMatchObject({ code: "model-key" });
});
