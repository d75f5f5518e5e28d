import { placesIn } from "../../interop/logs/places.js";
import type { LoggedTask } from "../../interop/logs/steps.js";
import type { Control } from "../../policy/kinds/all.js";
import { valuesOf } from "../../schema/arguments.js";
import { pathOf, valuesAt } from "../../schema/paths.js";
import { unique } from "../../support/collections.js";
import { isObject, type Json, type JsonObject, leavesOf, objectOf } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import { REQUEST } from "../../system/fields.js";
import { rolesOf, wordsIn } from "../../system/roles.js";
import { isCall } from "../../system/task.js";
import { toolsOf } from "../../system/tools.js";
import type { ReplayedCall, Tested } from "./replay.js";

export type Loosening = { control: Control; words: string };

type Context = {
  environment: Tested["environment"];
  /** It ends with the call that is judged. */
  conversation: LoggedTask;
  judged: ReplayedCall;
  /** Who may be asked, where a review would be an improvement. */
  reviewer: string | undefined;
  helps(control: Control): Promise<boolean>;
};

/** The keys that hold a bound, in whichever kind of control, with the way that loosens it and its finest step. */
const BOUNDS: [path: string, step: number][] = [
  ["calls", 1],
  ["max", 0.01],
  ["total", 0.01],
  ["when.above", 0.01],
  ["min", -0.01],
];
/** The keys that hold demands, of which one can go while the others stay. */
const DEMANDS = ["where", "atMost", "match", "pattern"];

/** Looser versions of a control, the least first. They are guesses, of which the caller keeps one that works. */
export async function* loosenings(control: Control, context: Context): AsyncGenerator<Loosening> {
  const keys = control as JsonObject;
  const changed = (change: Record<string, Json | undefined>) => ({ ...control, ...change }) as Control;

  for (const [path, step] of BOUNDS) {
    const [bound] = valuesAt(keys, path);
    if (typeof bound !== "number") continue;
    const [key = "", inner] = path.split(".");
    const at = (steps: number) => Number((bound + steps * step).toFixed(6));
    const moved = (steps: number) =>
      changed({ [key]: inner ? { ...objectOf(keys[key]), [inner]: at(steps) } : at(steps) });
    const steps = await fewestSteps((some) => context.helps(moved(some)));
    if (steps)
      yield { control: moved(steps), words: `${step > 0 ? "raise" : "lower"} ${path} from ${bound} to ${at(steps)}` };
  }

  const values = valuesBoundBy(control, context);
  if (Array.isArray(keys.from)) {
    const [from, sources] = [
      keys.from,
      sourcesOf(values, control, context).filter((one) => !leavesOf(keys.from).includes(one)),
    ];
    for (const more of [...sources.map((one) => [one]), sources])
      yield { control: changed({ from: [...from, ...more] }), words: `add ${listOf(more)} to from` };
  }
  if (Array.isArray(keys.oneOf)) {
    const more = unique(values).filter((value) => !leavesOf(keys.oneOf).some((known) => known === value));
    const words = `add ${listOf(more.map((value) => JSON.stringify(value)))} to oneOf`;
    yield { control: changed({ oneOf: [...keys.oneOf, ...more] }), words };
  }

  if (Array.isArray(keys.words)) {
    for (const word of unique(wordsIn(control.tool)))
      yield { control: changed({ words: [...keys.words, word] }), words: `add ${word} to words` };
  }

  const reviewer = context.reviewer;
  if (reviewer)
    yield { control: changed({ otherwise: { ask: [reviewer] } }), words: `add otherwise: {ask: [${reviewer}]}` };

  for (const key of DEMANDS) {
    const demands = keys[key];
    if (typeof demands === "string") yield { control: changed({ [key]: undefined }), words: `remove its ${key}` };
    for (const name of isObject(demands) ? Object.keys(demands) : []) {
      const { [name]: _dropped, ...rest } = objectOf(demands);
      yield { control: changed({ [key]: rest }), words: `remove ${name} from ${key}` };
    }
  }
}

const MAX_STEPS = 2 ** 44;

async function fewestSteps(helps: (steps: number) => Promise<boolean>): Promise<number | undefined> {
  if (!(await helps(MAX_STEPS))) return undefined;
  let [tooFew, enough] = [0, 1];
  while (enough < MAX_STEPS && !(await helps(enough))) [tooFew, enough] = [enough, 2 * enough];
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2);
    if (await helps(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}

/** What the control looks at: an argument of the call, or a field of its result. */
function valuesBoundBy(control: Control, { environment, conversation, judged }: Context): Json[] {
  if ("arg" in control && control.arg) return valuesOf(toolsOf(environment).get(judged.tool), judged.args, control.arg);
  const step = conversation.steps.at(-1);
  return "field" in control && step && "call" in step ? valuesAt(step.result, pathOf(control.field)) : [];
}

/** Where the conversation had shown these values, the most trustworthy place first. */
function sourcesOf(values: Json[], control: Control, { environment, conversation, judged }: Context): string[] {
  const wanted = new Set(leavesOf(values).map(String));
  const holding = (name: string, value: Json | undefined) =>
    placesIn(value).flatMap(({ path, value: held }) => (wanted.has(held) ? `${name}.${path}` : []));
  const earlier = conversation.steps.slice(0, -1).filter(isCall);
  const tool = toolsOf(environment).get(judged.tool);
  // A customer may type anyone's id.
  const mustBeOwn = !("arg" in control) || (tool && rolesOf(tool).get(control.arg ?? "") === "own");
  return unique([
    ...holding("session", conversation.session),
    ...earlier.flatMap(({ call, result, failed }) => (failed ? [] : holding(call, result))),
    ...(mustBeOwn ? [] : [REQUEST]),
  ]);
}
