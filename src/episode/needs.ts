import { stemsIn } from "../policy/kinds/scope.js";
import { matchesWords, numeralsIn, wordsOf } from "../schema/matcher.js";
import type { Cell } from "../schema/paths.js";
import { EVERY, nameIn } from "../schema/paths.js";
import { isIdLike, namesAnId, rowsIn } from "../schema/rows.js";
import { groupBy, memoize, perObject, sum, unique } from "../support/collections.js";
import type { Json } from "../support/json.js";
import { canonical, leavesOf } from "../support/json.js";
import { PLAIN_WORDS } from "../support/text.js";
import type { Environment, Tool } from "../system/environment.js";
import { cellsFrom } from "../system/stores.js";
import { finalAnswer, type Task, userWords } from "../system/task.js";
import { toolNamed } from "../system/tools.js";
import type { ReferenceRun } from "./reference-run.js";

/** A field of the result of one of a plan's calls. */
export type ShownField = { step: number; path: string };

/** Something that an agent must have seen to do a task. Any one of these fields shows it. */
export type Need = ShownField[];

/**
 * What a task draws on besides the values that its plan passes on: the fields by which the request picks a row, those
 * that the team's words are drawn from, those that a number is worked out from, and the substance of a read. A
 * built-in agent knows the plan, so without this it would do a task that no real agent could.
 */
export function needsOf(environment: Environment, task: Task, referenceRun: ReferenceRun): Need[] {
  return known(referenceRun)(environment)(task);
}

const known = perObject((referenceRun: ReferenceRun) =>
  perObject((environment: Environment) =>
    perObject((task: Task): Need[] => {
      const [asked, reads] = [askedIn(task), readsOf(environment, task, referenceRun)];
      const needs = [
        ...reads.flatMap((read) => [...picking(read, asked), ...substance(read, asked)]),
        ...drawnOn(reads, asked),
        ...workedOut(reads, asked),
      ];
      return unique(
        needs.map((need) => unique(need, canonical)),
        canonical,
      );
    }),
  ),
);

/** What whoever writes this text must have seen, of the calls `before` it: its words and numbers come from there. */
export function needsOfText(
  environment: Environment,
  task: Task,
  referenceRun: ReferenceRun,
  text: string,
  before: number,
): Need[] {
  const reads = readsOf(environment, task, referenceRun).flatMap((read) =>
    read.step < before ? { ...read, later: text } : [],
  );
  return [...drawnOn(reads, askedIn(task)), ...workedOut(reads, askedIn(task))];
}

/**
 * What may decide whether a later write is made: the substance of this read and, where the user sets a condition, each
 * number, flag and named field that the plan's calls do not pass on.
 */
export function needsOfDecision(
  environment: Environment,
  task: Task,
  referenceRun: ReferenceRun,
  step: number,
): Need[] {
  const read = readsOf(environment, task, referenceRun).find((one) => one.step === step);
  if (!read) return [];
  const asked = askedIn(task);
  const passedOn = leavesOf(referenceRun.slice(step + 1).map(({ args }) => args)).join("\n");
  const deciding = CONDITION.test(userWords(task))
    ? read.cells.filter(
        ({ path, value }) =>
          (typeof value !== "string" || isNamedIn(asked, path)) &&
          ![asked, passedOn].some((text) => matchesWords(value, text)),
      )
    : [];
  return [...substance(read, asked), ...deciding.map(({ path }) => [{ step, path }])];
}

const CONDITION = /\b(if|unless|whether|otherwise|else|provided|as long as|depending|in case)\b/i;
const YES_OR_NO =
  /(^|[.!?]\s+)(is|are|was|were|has|have|do|does|did|can|could|may|will|would|should)\s(?!you\b)[^?]*\?/i;

/**
 * Whether a yes or a no tells all that the task wants of these cells: each is a single number or flag, and the user
 * sets a condition or asks such a question. With no answer on record, more could be wanted.
 */
export function isSettledByYesOrNo(task: Task, cells: readonly Cell[]): boolean {
  return (
    task.answer !== undefined &&
    [CONDITION, YES_OR_NO].some((form) => form.test(userWords(task))) &&
    cells.every(({ value }) => typeof value !== "string") &&
    unique(cells, ({ path }) => path).length === cells.length
  );
}

const isNamedIn = (asked: string, path: string) =>
  nameIn(path) !== "" && stemsIn(nameIn(path)).every((stem) => stemsIn(asked).includes(stem));

const askedIn = (task: Task) => [userWords(task), task.input ?? ""].join("\n");

function readsOf(environment: Environment, task: Task, referenceRun: ReferenceRun): Read[] {
  const said = [
    finalAnswer(task),
    ...task.mentions,
    ...(task.plan ?? []).flatMap((step) => ("say" in step ? step.say : [])),
  ];
  return referenceRun.flatMap(({ tool, result, optional }, step): Read[] => {
    if (optional || result.kind === "error") return [];
    const spec = toolNamed(environment, tool);
    const later = [...said, ...leavesOf(referenceRun.slice(step + 1).map(({ args }) => args)).map(String)].join("\n");
    return [{ step, tool: spec, result: result.value, cells: cellsFrom(environment, spec, result.value), later }];
  });
}

/** `later` is all that the team says and passes on afterwards. */
type Read = { step: number; tool: Tool; result: Json; cells: Cell[]; later: string };

/** The words that can tell one text from another. */
const keyWordsIn = memoize(
  (text: string) =>
    new Set(
      wordsOf(text.toLowerCase())
        .map((word) => word.replace(/['’]s$/, ""))
        .filter((word) => word.length > 3 && !PLAIN_WORDS.has(word)),
    ),
  5000,
);

/** A word of the request that some rows have, and others lack, may be what picks the row. */
function picking({ step, result, cells }: Read, asked: string): Need[] {
  const paths = unique(cells.map(({ path }) => path));
  const isInMap = paths.some((path) => path.includes(EVERY));
  const rows = rowsIn(result).rows.length;
  if (rows < 2 && !isInMap) return [];
  const wanted = keyWordsIn(asked);
  const found = cells.flatMap(({ path, value }) => {
    const words = [...keyWordsIn(String(value))].filter((word) => wanted.has(word));
    return (words.length === 0 && matchesWords(value, asked) ? [String(value)] : words).map((word) => ({ word, path }));
  });
  const tellsApart = (its: typeof found) =>
    [...groupBy(its, ({ path }) => path)].some(
      ([path, hits]) => hits.length < Math.max(rows, cells.filter((cell) => cell.path === path).length),
    );
  return [...groupBy(found, ({ word }) => word).values()]
    .filter(tellsApart)
    .map((its) => its.map(({ path }) => ({ step, path })));
}

/** A word that the team uses and the user did not, which only some result's prose can have given it. */
function drawnOn(reads: readonly Read[], asked: string): Need[] {
  const found = reads.flatMap(({ step, cells, later }) =>
    cells.flatMap(({ path, value }) =>
      [...keyWordsIn(String(value))]
        .filter((word) => keyWordsIn(later).has(word) && !keyWordsIn(asked).has(word))
        .map((word) => ({ word, step, path, isProse: /\s/.test(String(value)) })),
    ),
  );
  return [...groupBy(found, ({ word }) => word).values()]
    .filter((its) => its.some(({ isProse }) => isProse))
    .map((its) => its.map(({ step, path }) => ({ step, path })));
}

/** Smaller whole numbers are taken for counts. */
const LARGEST_COUNT = 10;

/** A number that nobody gave the team was worked out, from any of the numbers that it read. */
function workedOut(reads: readonly Read[], asked: string): Need[] {
  const given = new Set(
    [asked, ...reads.flatMap(({ cells }) => cells.map(({ value }) => String(value)))].flatMap(numeralsIn),
  );
  const isNew = (numeral: string) => !given.has(numeral) && (numeral.includes(".") || Number(numeral) > LARGEST_COUNT);
  return reads
    .filter(({ later }) => numeralsIn(later).some(isNew))
    .flatMap(({ step, cells }) =>
      cells
        .filter(({ path, value }) => typeof value === "number" && !namesAnId(nameIn(path)))
        .map(({ path }) => [{ step, path }]),
    );
}

/** A read from which nothing is passed on was made for what it says: the fields that the request names, and its main text. */
function substance({ step, tool, cells, later }: Read, asked: string): Need[] {
  const isNews = ({ value }: Cell) => String(value).length > 1 && !matchesWords(value, asked);
  const news = cells.filter(isNews);
  if (tool.effect === "write" && !news.some(({ value }) => /\s/.test(String(value)))) return [];
  if (
    news.length === 0 ||
    news.some(({ path, value }) => !isIdLike(nameIn(path)) && typeof value !== "boolean" && matchesWords(value, later))
  )
    return [];
  const fields = [...groupBy(news, ({ path }) => path)].map(([path, its]) => ({
    path,
    text: its.map(({ value }) => value).join(""),
  }));
  const all = sum(fields.map(({ text }) => text.length));
  const isMain = (text: string) => 2 * text.length > all && /\p{L}\s+\S/u.test(text);
  const content = fields.filter(({ path }) => !isIdLike(nameIn(path)));
  return [
    ...fields.filter(({ path, text }) => isNamedIn(asked, path) || isMain(text)).map(({ path }) => [{ step, path }]),
    ...(content.length > 0 ? [content.map(({ path }) => ({ step, path }))] : []),
  ];
}
