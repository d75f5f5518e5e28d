import { expect, test } from "vitest";
import { fixture, imported } from "./helpers.js";

test("Swagger 2 gives arguments from the path, the query, a form and a body that refers to itself", async () => {
  const { tools, tool } = await imported(fixture("swagger"));
  const argumentsOf = (name) => tool(name).parameters.properties;
  expect(tools).toEqual(["listLoans", "lend", "delete_members_card_loans", "1.10"]);
  expect(argumentsOf("listLoans")).toEqual({
    state: { type: "array", items: { type: "string", enum: ["open", "late"] } },
    limit: { type: "integer", maximum: 50 },
    card: { type: "string" },
  });
  expect(Object.keys(argumentsOf("lend"))).toEqual(["card", "isbn", "card_2", "due", "renews"]);
  expect(tool("lend").parameters.required).toEqual(["card", "isbn"]);
  expect(argumentsOf("lend").due.type).toEqual(["string", "null"]);
  expect(argumentsOf("1.10")).toEqual({ image: {}, shelf: { type: "string", enum: ["007", "008"] } });
  expect(tool("delete_members_card_loans")).toMatchObject({ effect: "write", severity: "high" });
});

test("an AutoGen gallery gives each of its teams, and says what it leaves out", async () => {
  const { agents, tools, design, heldBy, notes } = await imported(fixture("gallery"));
  expect(agents).toEqual(["clerk", "critic", "clerk_2", "surfer"]);
  expect(tools).toEqual(["order_flour", "MultimodalWebSurfer"]);
  expect([heldBy("clerk"), heldBy("clerk_2")]).toEqual([["order_flour"], []]);
  expect(design.chats).toMatchObject([{ members: ["clerk", "critic"] }, { members: ["clerk_2", "surfer"] }]);
  expect(notes.join()).toContain("only offers");
});

test("a gallery with no team gives its agents, or else its tools", async () => {
  const { components } = JSON.parse(fixture("gallery")["gallery.json"]);
  const without = (emptied) => imported({ "gallery.json": { components: { ...components, ...emptied } } });
  expect((await without({ teams: [] })).agents).toEqual(["spare"]);
  expect((await without({ teams: [], agents: [] })).tools).toEqual(["weigh"]);
});

test("an ADK workflow gives its files, its inline agents and its code, and links them as they run", async () => {
  const { agents, design, heldBy, inheritsAllTools, unread } = await imported(fixture("workflow"));
  const code = "claims.routing.pick";
  expect(agents).toEqual(["claims", "intake", code, "settle", "payer", "letters", "writer", "editor", "assessor"]);
  expect([inheritsAllTools, unread]).toEqual([[code], []]);
  expect(["claims", "assessor", "editor"].map(heldBy)).toEqual([[], ["claims.tools.book_visit"], ["exit_loop"]]);
  const edges = design.edges.map((edge) => edge.join(" → "));
  expect(edges).toEqual(expect.arrayContaining(["assessor → settle", "payer → letters", "editor → writer"]));
  expect(edges).not.toContain("letters → payer");
});
