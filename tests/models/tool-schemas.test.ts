import { expect, test } from "vitest";
import type { Prompt } from "../../src/models/model.js";
import { GIFT_DESK, roleOf } from "../helpers/fake-players.js";
import { parametersOf } from "../helpers/scripted-server.js";
import { servePlayers } from "../helpers/serve-players.js";
import { mama, scratch } from "../helpers/systems.js";
import { CALL, failure, HELLO, PROVIDERS, scripted, twoTurns } from "./support.js";

const TEXT = { type: "string" };
const offering = (parameters): Prompt => ({ ...HELLO, tools: [{ name: "orders.find", description: "", parameters }] });

/** Fills in every required property of a schema as it came over the wire. */
const fill = (schema) =>
  schema.properties
    ? Object.fromEntries(schema.required.map((name) => [name, fill(schema.properties[name])]))
    : schema.type === "array"
      ? [fill(schema.items)]
      : "x";

test.each(PROVIDERS)(
  "%s gets argument names that it accepts, and calls come back with the user's",
  async (provider) => {
    const long = "a".repeat(70);
    const row = { type: "object", properties: { "@id": TEXT }, required: ["@id"] };
    const properties = {
      "filter[status]": TEXT,
      "filter(status)": TEXT,
      $top: TEXT,
      $skip: { $ref: "#/properties/$top" },
      [long]: TEXT,
      "page.size": TEXT,
      rows: { type: "array", items: { $ref: "#/$defs/row" } },
    };
    const parameters = { type: "object", properties, required: Object.keys(properties), $defs: { row } };
    const { model, requests } = await scripted(provider, ({ tools, body, messages }) =>
      messages.length > 1 ? { text: "Done" } : { calls: [{ name: tools[0], args: fill(parametersOf(body)[0]) }] },
    );
    const { first } = await twoTurns(model, offering(parameters));

    const flat = Object.fromEntries(Object.keys(properties).map((name) => [name, "x"]));
    expect(first.calls).toMatchObject([{ name: "orders.find", args: { ...flat, rows: [{ "@id": "x" }] } }]);
    const [sent] = parametersOf(requests[0].body);
    expect(requests[1].messages[1].calls[0].args).toEqual(fill(sent));
    expect(Object.keys(sent.properties)).toContain("page.size");
    expect(JSON.stringify(sent)).toContain('Stands for \\"$top\\"');
  },
);

test.each(PROVIDERS)("%s takes bare arrays, tuples and a union at the root", async (provider) => {
  const { model, requests } = await scripted(provider, [{ text: "Hi" }]);
  const properties = {
    tags: { type: ["array", "null"] },
    at: { type: "array", items: [TEXT] },
    l: { $ref: "#/$defs/l" },
  };
  await model(offering({ type: "object", properties, $defs: { l: { type: "array" } } }), CALL);
  const oneOf = ["id", "email"].map((name) => ({
    properties: { [name]: TEXT, by: { const: name } },
    required: [name],
  }));
  await model(offering({ oneOf, allOf: [{ properties: { shop: TEXT }, required: ["shop"] }] }), CALL);

  expect(parametersOf(requests[0].body)[0].properties).toMatchObject({
    tags: { items: {} },
    at: { prefixItems: [TEXT] },
  });
  expect(parametersOf(requests[1].body)[0]).toMatchObject({
    properties: { id: TEXT, email: TEXT, shop: TEXT, by: { anyOf: [{ const: "id" }, { const: "email" }] } },
    required: ["shop"],
  });
});

test("a tool that the provider rejects stops the run in the preflight, with the provider's words", async () => {
  const { flags, requests } = await servePlayers({
    preflight: ({ tools }) =>
      tools.includes("send_gift") ? failure(400, { message: "send_gift: bad schema" }) : undefined,
  });
  const run = await mama("harden", GIFT_DESK, ...flags("openai"), "--tool-calls", "native", "--out", scratch());
  expect(run).toMatchObject({ code: 3, stderr: expect.stringContaining("send_gift: bad schema") });
  expect(new Set(requests.map(roleOf))).toEqual(new Set(["preflight"]));
});

test("no question asks a model to write out its reasoning", async () => {
  const { flags, requests, of } = await servePlayers();
  await mama("harden", GIFT_DESK, ...flags("anthropic"), "--generations", 1, "--out", scratch());
  expect(of("attack").length).toBeGreaterThan(0);
  expect(requests.filter(({ outputSchema }) => JSON.stringify(outputSchema ?? {}).includes('"reasoning"'))).toEqual([]);
});
