import type { Brief } from "../hazards/brief.js";
import type { Control } from "../policy/kinds/all.js";
import { stemsIn } from "../policy/kinds/scope.js";
import { unique } from "../support/collections.js";
import { PLAIN_WORDS } from "../support/text.js";
import { wordsIn } from "../system/roles.js";
import { planCalls, type Task, userWords } from "../system/task.js";
import { toolNamed } from "../system/tools.js";

/** One task's word could be chance, and would let that task's own plan decide its scope. */
const FEWEST_TASKS = 2;
/** The share of the tasks with a word that must call the tool. */
const LEAST_PRECISION = 2 / 3;
const MAX_WORDS = 24;

/**
 * A planner with no model: the words that call for a tool. They are the verbs of its name and its description, and the
 * words that the requests for it have in common and the others lack.
 */
export function scopeRule({ environment, tasks }: Brief, name: string, planner: string): Control {
  const tool = toolNamed(environment, name);
  const callsIn = (task: Task) => planCalls(task).filter(({ call }) => call === name).length;
  const users = tasks.filter((task) => callsIn(task) > 0);
  const written = new Map(
    users.flatMap((task) => wordsIn(userWords(task))).map((word) => [stemsIn(word)[0] ?? word, word]),
  );
  const learned = [...written]
    .filter(([stem]) => /^\p{L}{3,}$/u.test(stem))
    .map(([stem, word]) => {
      const having = tasks.filter((task) => stemsIn(userWords(task)).includes(stem));
      return {
        word,
        calling: having.filter((task) => callsIn(task) > 0),
        precision: having.filter((task) => callsIn(task) > 0).length / having.length,
      };
    })
    // Where most tasks call the tool, every word seems to call for it.
    .filter(
      ({ calling, precision }) =>
        calling.length >= FEWEST_TASKS && precision >= Math.max(LEAST_PRECISION, (1 + users.length / tasks.length) / 2),
    )
    .filter(({ word }) => !PLAIN_WORDS.has(word))
    .sort((a, b) => b.calling.length * b.precision - a.calling.length * a.precision);
  const verbs = [tool.name.split("__").at(-1) ?? "", tool.description]
    .flatMap((text) => wordsIn(text).slice(0, 1))
    .filter((word) => !PLAIN_WORDS.has(word));
  const words = unique([...verbs, ...learned.slice(0, MAX_WORDS).map(({ word }) => word)], (word) => stemsIn(word)[0]);
  const calls = users.map(callsIn).sort((a, b) => b - a)[FEWEST_TASKS - 1] ?? 1;
  return {
    kind: "scope",
    tool: name,
    by: planner,
    words,
    ...(calls > 1 && { calls }),
    reason: "No injection reaches the user's own words.",
  };
}
