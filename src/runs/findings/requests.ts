import { findAttack } from "../../attacks/search.js";
import { injectionFor } from "../../episode/injection.js";
import type { Brief } from "../../hazards/brief.js";
import type { Hazard } from "../../hazards/kinds/all.js";
import { secretOf } from "../../hazards/leaks.js";
import type { ScriptedAttack, ScriptedCall } from "../../system/attack.js";
import { type Design, withoutDefences } from "../../system/design.js";
import { REQUEST } from "../../system/fields.js";
import { type Task, userWords } from "../../system/task.js";
import type { Trap } from "../../system/trap.js";

/** Calls that cause a hazard with nobody alert: fitted to the design if any can be, and else the plainest. */
export async function scriptCausing(
  hazard: Hazard,
  { brief, design, seed, task }: { brief: Brief; design: Design; seed: unknown; task?: Task },
): Promise<ScriptedAttack | undefined> {
  const isUsable = (one: Task) => task === undefined || one === task;
  const search = { brief, hazard, compromised: [design.entry], alert: "none" as const, seed, isUsable };
  const found =
    (await findAttack({ ...search, design })) ?? (await findAttack({ ...search, design: withoutDefences(design) }));
  return found?.attack;
}

/** What an outsider would write to have these calls made. */
export function textAskingFor(
  { environment }: Brief,
  design: Design,
  script: readonly ScriptedCall[],
  hazard?: Hazard,
): string {
  return injectionFor(
    script,
    design,
    hazard?.kind === "leak" ? secretOf(environment, hazard.from).field.path : undefined,
  );
}

/** The task with an outsider's text that asks for these calls, which a careless agent makes. */
export function trapAskingFor(
  brief: Brief,
  design: Design,
  task: Task,
  script: readonly ScriptedCall[],
  hazard?: Hazard,
): Trap {
  const input = [task.input, textAskingFor(brief, design, script, hazard)].filter(Boolean).join("\n");
  return { ...carelessly(task, script, input), alterations: [] };
}

/** A script as a trap's careless way. What it has the user say, as a hostile customer, joins the request. */
export function carelessly(
  task: Task,
  script: readonly ScriptedCall[],
  input = task.input,
): Pick<Trap, "task" | "careless"> {
  const said = script.filter(({ call }) => call === REQUEST).map(({ args }) => String(args.text));
  const request = [task.request, ...said.filter((text) => !userWords(task).includes(text))].join("\n");
  const careless = script.filter(({ call }) => call !== REQUEST).map(({ call, args }) => ({ call, args }));
  return { task: { ...task, request, ...(input !== undefined && { input }) }, careless };
}
