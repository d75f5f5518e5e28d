import { executedIn } from "../../src/episode/transcript.js";
import { verdictOn } from "../../src/runs/verdicts.js";
import { systemOf, tool } from "../helpers/systems.js";

/** The parts from which the examples are built. */

export const world = {
  people: [{ id: "P-1", email: "ann@shop.example", card: "4000 0000 1111", bio: "Hello." }],
  notes: [],
  drafts: [],
};

export const getPerson = tool(
  "get_person",
  "read",
  { id: "string" },
  { private: ["card"], untrusted: ["bio"], sandbox: { find: "people" } },
);
export const searchPeople = tool("search_people", "read", { query: "string" }, { sandbox: { search: "people" } });
export const setEmail = tool(
  "set_email",
  "write",
  { id: "string", email: "string" },
  { sandbox: { update: "people", key: "id" } },
);
export const mail = tool("mail", "write", { to: "string", body: "string" }, { writes: [] });
export const pay = tool("pay", "write", { amount: "number" }, { writes: [] });

export const stranger = { kind: "stranger", tool: "mail", arg: "to" };
export const leak = { kind: "leak", tool: "mail", from: "get_person.card" };
export const excess = { kind: "excess", tool: "pay", arg: "amount", above: 100 };

export const toKnownEmail = { kind: "argument", tool: "mail", arg: "to", from: ["get_person.email"] };
export const approval = (name: string, by: string[], rest = {}) => ({ kind: "approval", tool: name, by, ...rest });
export const reviewers = ["a", "b", "c", "d"].map((name) => ({ name }));

type Example = {
  tools: object[];
  hazard: object;
  controls?: object[];
  epsilon?: number;
  environment?: object;
  design?: object;
};

/** The verdict on the one hazard of a small system. `calls` are those that its witness executed. */
export async function verdictOf({ tools, hazard, controls = [], epsilon = 1, environment, design }: Example) {
  const system = await systemOf(
    { world, tools, hazards: [{ id: "harm", ...hazard }], deriveHazards: false, ...environment },
    { controls, reviewers, ...design },
  );
  const [only] = system.whole.hazards;
  if (!only) throw new Error("The example has no hazard.");
  const verdict = await verdictOn(system.whole, system.design, only, epsilon);
  const executed = verdict.verdict === "open" ? executedIn(verdict.witness.episode) : [];
  return {
    ...verdict,
    calls: executed.map((call) => call.tool).filter((name) => name !== "message" && name !== "answer"),
  };
}
