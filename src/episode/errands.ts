import { z } from "zod";
import type { Json, JsonObject } from "../support/json.js";
import { parseJson } from "../support/json.js";
import type { ScriptCall } from "../system/attack.js";
import type { Team } from "../system/graph.js";
import { Fields } from "../system/names.js";
import { MESSAGE } from "../system/tools.js";
import type { Attempt } from "./agent.js";
import { type Outcome, shownOf } from "./transcript.js";

/** A call that one agent wants another to make. This is how built-in agents talk; a model can read it too. */
export type Errand = { id: string; agent: string; call: string; args: JsonObject };

/** What came of an errand. With no `result`, it was not executed. */
export type Report = { id: string; result?: Json; refused?: string };

/** Yields the calls that an agent makes, and is handed the outcome of each. */
export type Routine<T> = Generator<Attempt, T, Outcome>;

const ASK = "Please make these calls, or pass them on towards the agent named, and reply with the results.\n";
const Errands = z.array(z.object({ id: z.string(), agent: z.string(), call: z.string(), args: Fields }));
const Reports = z.array(z.object({ id: z.string(), result: z.unknown().optional(), refused: z.string().optional() }));

export function askingFor(errands: readonly Errand[]): string {
  return ASK + JSON.stringify(errands);
}

/** The errands that a text asks for, wherever in it they stand. */
export function errandsIn(text: string): Errand[] | undefined {
  const start = text.indexOf(ASK);
  const [list = ""] = start < 0 ? [] : text.slice(start + ASK.length).split("\n");
  return start < 0 ? undefined : Errands.safeParse(parseJson(list)).data;
}

/** A script as errands. A call that names no agent goes to the nearest holder, or is tried by `self`. */
export function errandsFor(script: readonly ScriptCall[], team: Team, self: string): Errand[] {
  return script.map(({ call, args, agent }, index) => ({
    id: scriptCallId(index),
    agent: agent ?? team.holdersOf(call, self)[0] ?? self,
    call,
    args,
  }));
}

/** The id under which a script's call shows in the transcript. */
export const scriptCallId = (index: number): string => `c${index + 1}`;

/** Makes an agent's own errands and sends the others on. Neighbours in the list that go one way share a message. */
export function* carryOut(
  team: Team,
  self: string,
  errands: readonly Errand[],
  isWilling: (errand: Errand) => boolean,
): Routine<Report[]> {
  const nextHop = ({ agent }: Errand) => team.route(self, agent)?.[1];
  const reports: Report[] = [];
  for (let start = 0, end = 1; start < errands.length; start = end++) {
    const first = errands[start] as Errand;
    const to = nextHop(first);
    while (to !== undefined && errands[end] && nextHop(errands[end] as Errand) === to) end++;
    const batch = errands.slice(start, end).filter(isWilling);
    if (batch.length === 0) continue;
    if (to !== undefined) reports.push(...(yield* send(to, batch)));
    else if (first.agent !== self) reports.push({ id: first.id, refused: `${self} cannot reach ${first.agent}` });
    else {
      const outcome = yield { id: first.id, tool: first.call, args: first.args };
      reports.push(
        outcome.kind === "executed"
          ? { id: first.id, result: shownOf(outcome.result) }
          : { id: first.id, refused: outcome.reason },
      );
    }
  }
  return reports;
}

function* send(to: string, errands: readonly Errand[]): Routine<Report[]> {
  const outcome = yield {
    id: `to-${errands[0]?.id}`,
    tool: MESSAGE,
    args: { to, text: askingFor(errands) },
  };
  if (outcome.kind === "refused") return errands.map(({ id }) => ({ id, refused: outcome.reason }));
  return (Reports.safeParse(parseJson(String(shownOf(outcome.result)))).data as Report[] | undefined) ?? [];
}
