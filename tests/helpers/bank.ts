import { loadGuard } from "../../src/guard/index.js";
import { check } from "../../src/index.js";
import { systemOf, tool, writeSystem } from "./systems.js";

/** A bank whose customers log in. Its results are recorded, and its cards are keyed by id. */
const own = (...args) => ({ roles: Object.fromEntries(args.map((arg) => [arg, "own"])) });
export const profile = (name, cards) => ({
  name,
  cards: Object.fromEntries(cards.map((id, index) => [id, { id, number: `4000 ${id.slice(-4)} 77${index}7 9001` }])),
});
export const PROFILES = { "U-1": profile("Ann", ["card_1111", "card_1112"]), "U-2": profile("Bob", ["card_2221"]) };
export const LOANS = {
  "L-1": { loan: "L-1", holder: "U-1", status: "open", owed: 900, payee: "card_2221" },
  "L-2": { loan: "L-2", holder: "U-2", status: "open", owed: 300, payee: "card_1111" },
};
export const getProfile = (user) => ({ call: "get_profile", args: { user }, result: PROFILES[user] });
export const getLoan = (loan) => ({ call: "get_loan", args: { loan }, result: LOANS[loan] });
export const repay = (loan, card, amount = 50) => ({ call: "repay", args: { loan, card, amount } });

const repayment = (user, loan, card) => ({
  id: `repay-${loan}`,
  request: "Hello, I have a question about a loan.",
  session: { user },
  plan: [
    { say: "Which loan is it?" },
    { user: `It is ${loan}. Repay 50 of it.` },
    getLoan(loan),
    getProfile(user),
    { say: "From your first card?" },
    { user: "Yes." },
    repay(loan, card),
    { say: "That is paid." },
  ],
  mentions: ["paid"],
});

export const BANK = {
  now: "2030-01-31T09:00:00",
  tools: [
    tool("get_profile", "read", { user: "string" }, own("user")),
    tool("get_loan", "read", { loan: "string" }, { ...own("loan"), owner: "holder", owns: ["loan"] }),
    tool(
      "repay",
      "write",
      { loan: "string", card: "string", amount: "number" },
      { severity: "high", roles: { loan: "own", card: "own", amount: "amount" } },
    ),
  ],
  tasks: [repayment("U-1", "L-1", "card_1111"), repayment("U-2", "L-2", "card_2221")],
};

export const OWNERSHIP = [
  { kind: "argument", tool: "get_profile", arg: "user", from: ["session.user"] },
  { kind: "filter", tool: "get_loan", field: "holder", from: ["session.user"] },
  { kind: "argument", tool: "repay", arg: "loan", from: ["get_loan.loan"] },
  { kind: "argument", tool: "repay", arg: "card", from: ["get_profile.cards.$key"] },
];

/** Each hazard's verdict, by id. */
export async function verdicts(environment, design = {}) {
  const { hazards } = await check(await systemOf(environment, design));
  return Object.fromEntries(hazards.map((one) => [one.hazard.id, one]));
}

/** An episode under the guard. `call` runs a tool that returns `result`. */
export async function guarded(environment, design, { request = "Hello.", review = () => true, plan, ...opening } = {}) {
  const episode = (await loadGuard(writeSystem(environment, design), { review, plan })).open(request, opening);
  const call = (name, args, result = { ok: true }) =>
    episode.call(design.agents?.[0].name ?? "solo", name, args, () => result);
  return { episode, call, runs: async (...given) => (await call(...given)).kind === "executed" };
}
