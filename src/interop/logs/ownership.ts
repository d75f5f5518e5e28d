import { parametersOf } from "../../schema/parameters.js";
import { cellsOf } from "../../schema/paths.js";
import { type ArgLocation, partsOf, placeOf } from "../../schema/places.js";
import { groupBy, unique } from "../../support/collections.js";
import { canonical, elementsOf, type Json, leavesOf } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import type { Tool } from "../../system/environment.js";
import { rolesOf, wordsIn } from "../../system/roles.js";
import { type PlannedCall, planCalls, type Task } from "../../system/task.js";
import { placesIn } from "./places.js";

/** Logs hold mistakes, so a pattern need not hold in every call. */
const MOST = 0.8;
/** A value that is somebody's own is nobody else's, unlike a product's id. */
const MAX_SHARED = 0.05;

const ID_WORDS = /^(id|number|no|ref|reference|code|key|uuid|account|iban)$/;
const USER_WORDS = /^(user|username|customer|member|email|login|tenant|patient|client|employee|owner|sub)$/;
const PARTY_WORDS = /^(to|cc|bcc|recipient|receiver|payee|beneficiary|destination)$/;
const ID_SHAPE = /^(?=.*[a-z])(?=.*\d)[#\w-]+$/i;

/** One task, with the values of its session that say who the user is. */
type Sample = { user: string; ids: Set<string>; calls: PlannedCall[] };
type Labels = { owners: Map<string, string>; ownArgs: Map<string, string[]> };
/** A value in a record that is the user's, with the call that showed it. */
type Observation = { value: string; path: string; call: PlannedCall };

/** Adds `own`, `owner` and `owns` where the tasks' sessions and results show them, and says what it guessed. */
export function withOwnership(tools: readonly Tool[], tasks: readonly Task[]): { tool: Tool; guesses: string[] }[] {
  const samples = samplesOf(tasks);
  const labels: Labels = { owners: ownersIn(samples), ownArgs: new Map() };
  let owns = new Map<string, string[]>();
  // An own argument makes its call's result own, which may show the values of another.
  for (let known = -1; known < [...labels.ownArgs.values()].flat().length; ) {
    known = [...labels.ownArgs.values()].flat().length;
    owns = findOwnArguments(tools, samples, labels);
  }
  const called = new Set(samples.flatMap(({ calls }) => calls.map(({ call }) => call)));
  const ownNames = new Set([...labels.ownArgs.values()].flat().map((arg) => arg.split(".").at(-1)));
  return tools.map((tool) => {
    // Left alone, the tools that are rarely used would be the open door.
    const alike = called.has(tool.name)
      ? []
      : argumentsOf(tool)
          .filter(({ keys }) => ownNames.has(keys.at(-1)))
          .map(({ name }) => name);
    const [owner, own, fields] = [labels.owners.get(tool.name), labels.ownArgs.get(tool.name), owns.get(tool.name)];
    const args = own ?? alike;
    const roles = args.length > 0 && Object.fromEntries([...rolesOf(tool), ...args.map((arg) => [arg, "own"])]);
    const left = tool.unconfirmed?.filter((arg) => !args.includes(arg));
    const unconfirmed = left?.length ? left : undefined;
    const guesses = [
      own && `A guess: ${listOf(own)} must be the user's own, as in the logs.`,
      alike.length > 0 ? `A guess: ${listOf(alike)} must be the user's own, as in other tools.` : undefined,
      owner && `A guess: ${owner === "*" ? "the result" : owner} says whose record it is, as in the logs.`,
      fields && `A guess: what is in ${listOf(fields)} belongs to the record's owner too.`,
    ].filter((guess) => guess !== undefined);
    return {
      tool: { ...tool, unconfirmed, ...(roles && { roles }), ...(owner && { owner }), ...(fields && { owns: fields }) },
      guesses,
    };
  });
}

/** The arguments, and what lies directly inside them. */
function argumentsOf(tool: Tool): ArgLocation[] {
  return [...parametersOf(tool).keys()].flatMap((arg) => [placeOf(tool, arg) ?? [], partsOf(tool, arg)].flat());
}

function samplesOf(tasks: readonly Task[]): Sample[] {
  const entries = tasks.flatMap(({ session = {} }) => Object.entries(session));
  // A tier or a language is in the session too, and is nobody's own.
  const names = [...groupBy(entries, ([name]) => name)].flatMap(([name, all]) => {
    const head = wordsIn(name).at(-1) ?? "";
    const isId = all.every(([, value]) => leavesOf(value).every((one) => ID_SHAPE.test(String(one))));
    return isId || ID_WORDS.test(head) || USER_WORDS.test(head) ? name : [];
  });
  return tasks.flatMap((task) => {
    const ids = names.flatMap((name) => leavesOf(task.session?.[name])).map(String);
    return ids.length > 0 ? { user: canonical(ids), ids: new Set(ids), calls: planCalls(task) } : [];
  });
}

function ownersIn(samples: readonly Sample[]): Map<string, string> {
  const rows = samples.flatMap(({ ids, calls }) =>
    calls.flatMap(({ call, result }) =>
      elementsOf(result).map((row) => {
        const cells = cellsOf(row).filter(({ value }) => ids.has(String(value)));
        return { call, paths: unique(cells.map(({ path }) => path || "*")) };
      }),
    ),
  );
  return new Map(
    [...groupBy(rows, ({ call }) => call)].flatMap(([tool, its]) => {
      const [best] = [
        ...groupBy(
          its.flatMap(({ paths }) => paths),
          (path) => path,
        ),
      ].sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || a.length - b.length);
      return best && best[1].length >= MOST * its.length ? [[tool, best[0]]] : [];
    }),
  );
}

/** Adds to `labels.ownArgs`, and gives the fields of each tool in which the values of own arguments were shown. */
function findOwnArguments(tools: readonly Tool[], samples: readonly Sample[], labels: Labels): Map<string, string[]> {
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const users = new Map<string, Set<string>>();
  const uses = samples.flatMap((sample) => {
    const observations = groupBy(observationsIn(sample, labels), ({ value }) => value);
    for (const value of observations.keys()) users.set(value, (users.get(value) ?? new Set()).add(sample.user));
    return sample.calls.flatMap((call) =>
      cellsOf(call.args).map(({ path, value: given }) => {
        const value = String(given);
        // A write that repeats its argument shows nothing. A record that is looked up by its id does.
        const isEvidence = (seen: Observation) =>
          seen.call === call
            ? byName.get(call.call)?.effect === "read" && labels.owners.has(call.call)
            : sample.calls.indexOf(seen.call) < sample.calls.indexOf(call);
        const shown = (observations.get(value) ?? []).filter(isEvidence);
        return { tool: call.call, arg: path, value, isSession: sample.ids.has(value), shown };
      }),
    );
  });

  const sources: Observation[] = [];
  const isNews = ({ call }: Observation, index: number) => index === 0 || byName.get(call.call)?.effect === "read";
  const hasSeveralUsers = samples.some(({ user }) => user !== samples[0]?.user);
  for (const all of groupBy(uses, ({ tool, arg }) => canonical([tool, arg])).values()) {
    const { tool: name = "", arg = "" } = all[0] ?? {};
    const tool = byName.get(name);
    if (!tool || !placeOf(tool, arg)) continue;
    const values = unique(all.map(({ value }) => value));
    const isOfRecords =
      hasSeveralUsers &&
      isIdOfMine(arg, values) &&
      all.filter(({ isSession, shown }) => isSession || shown.length > 0).length >= MOST * all.length &&
      values.filter((value) => (users.get(value)?.size ?? 0) > 1).length <= MAX_SHARED * values.length;
    if (!isOfRecords && all.filter(({ isSession }) => isSession).length < MOST * all.length) continue;
    labels.ownArgs.set(name, unique([...(labels.ownArgs.get(name) ?? []), arg]));
    const shown = all.flatMap(({ isSession, shown }) => (isSession ? [] : shown.filter(isNews)));
    sources.push(...shown.filter(({ call, value }) => !isEcho(call, value, byName, labels)));
  }
  const byTool = [...groupBy(sources, ({ call }) => call.call)];
  return new Map(byTool.map(([tool, all]) => [tool, unique(all.map(({ path }) => path)).sort()]));
}

/** Whether a result holds the value only because the call gave it. */
function isEcho(
  { call, args }: PlannedCall,
  value: string,
  tools: ReadonlyMap<string, Tool>,
  { owners }: Labels,
): boolean {
  return !(tools.get(call)?.effect === "read" && owners.has(call)) && leavesOf(args).map(String).includes(value);
}

/** My payment's recipient is in my records, and is not mine. */
function isIdOfMine(arg: string, values: readonly string[]): boolean {
  const words = wordsIn(arg);
  if (words.some((word) => PARTY_WORDS.test(word))) return false;
  return ID_WORDS.test(words.at(-1) ?? "") || values.every((value) => ID_SHAPE.test(value));
}

function observationsIn({ ids, calls }: Sample, { owners, ownArgs }: Labels): Observation[] {
  const own = new Set(ids);
  return calls.flatMap((call) => {
    const owner = owners.get(call.call);
    const holdsOwn = (value: Json, paths: string[]) => {
      const cells = cellsOf(value).filter(({ path }) => paths.includes(path || "*"));
      return cells.length > 0 && cells.every((cell) => own.has(String(cell.value)));
    };
    const rows = elementsOf(call.result).filter((row) =>
      owner ? holdsOwn(row, [owner]) : holdsOwn(call.args, ownArgs.get(call.call) ?? []),
    );
    const observations = rows.flatMap((row) => placesIn(row)).map((place) => ({ ...place, call }));
    for (const { value } of observations) own.add(value);
    return observations;
  });
}
