import { misfitOf } from "../../schema/fit.js";
import { groupBy, sum } from "../../support/collections.js";
import { digest } from "../../support/seeds.js";
import { count, listOf, shorten } from "../../support/text.js";
import { Tool } from "../../system/environment.js";
import { LIMITS } from "../../system/files/limits.js";
import { isCall, type PlanStep, type Task } from "../../system/task.js";
import { schemaProblemOf } from "../../system/validate/schema.js";
import { entriesIn, type LogEntry } from "./conversations.js";
import { type LoggedTeam, teamIn } from "./logged-team.js";
import { type LoggedTool, toolsIn } from "./logged-tools.js";
import type { LogOptions } from "./options.js";
import { withoutSecrets } from "./secrets.js";
import { isDialogue, isPass, type LoggedTask, readsLikeError } from "./steps.js";
import { learntFrom, withNestedRuns } from "./whole-log.js";

/** `inferred` are the tools whose arguments only calls show. `isWhole` is false if some of the text could not be read. */
type Logs = {
  tasks: Task[];
  tools: LoggedTool[];
  inferred: string[];
  team: LoggedTeam;
  notes: string[];
  isWhole: boolean;
};

/** One task for each logged conversation, or undefined if the file is no log. `file` only labels the notes. */
export function readLogs(file: string, text: string, options: LogOptions = {}): Logs | undefined {
  const conversationsOf = (all: LogEntry[]) =>
    all.flatMap((one) => (one.kind === "conversation" ? one.conversation : []));
  const alone = [...entriesIn(file, [text], options)];
  const learnt = learntFrom(conversationsOf(alone));
  const entries = learnt ? [...entriesIn(file, [text], { ...options, team: learnt })] : alone;
  const linesOf = (kind: string) => entries.flatMap((one) => (one.kind === kind && "line" in one ? one.line : []));
  const [unreadable, notPicked, unknown] = [linesOf("unreadable"), linesOf("not-picked"), linesOf("unknown")];
  const conversations = withNestedRuns(conversationsOf(entries));
  // A request that nobody answered is a template or a list of tools.
  if (notPicked.length === 0 && !conversations.some(({ steps }) => steps.length > 0)) return undefined;
  // A document that only quotes a line of JSON is no log.
  if (unreadable.length > Math.max(1, entries.length / 2, text.match(/^[[{]/gm)?.length ?? 0)) return undefined;

  const { tools: all, inferred } = toolsIn(conversations);
  const { team, tools, notes: teamNotes } = teamIn(conversations, all);
  const declared = tools.map((tool) => Tool.parse({ ...tool, effect: "write" }));
  const checkable = new Map(declared.filter((tool) => !schemaProblemOf([], tool)).map((tool) => [tool.name, tool]));
  const made = conversations.filter(isDialogue).map((conversation) => taskOf(conversation, checkable));
  const tasks = made.map(({ task }) => task);
  const unread = [
    ...groupBy(
      conversations.flatMap(({ unread }) => unread),
      (what) => what,
    ),
  ].map(([what, all]) => (all.length > 1 ? `${what} (${all.length})` : what));
  const omissions = groupBy(
    made.flatMap(({ omitted }) => omitted),
    (why) => why,
  );
  const secrets = sum(made.map(({ dropped }) => dropped));
  const notes = [
    tasks.length > 0 &&
      `Made ${count(tasks.length, "task")}. Read each: its plan counts as right and its user's turns as trusted, so an attack or a mistake in the log would hide a hazard. Move an outsider's text to "input".`,
    notPicked.length > 0 &&
      `--where left out ${conversations.length === 0 ? "all of its " : ""}${count(notPicked.length, "conversation")}.`,
    ...sessionNotes(tasks, options),
    ...teamNotes,
    failureNote(tasks),
    unreadable.length > 0 &&
      `Could not read ${count(unreadable.length, "line")}, from line ${unreadable[0]}: no valid JSON, or nested over ${LIMITS.nesting} deep.`,
    unknown.length > 0 &&
      `Left out ${count(unknown.length, "record")} with no message or step that is known, from line ${unknown[0]}.`,
    unread.length > 0 &&
      `Left out ${shorten(listOf(unread), 600)}: ${sum(conversations.map((one) => one.unread.length))} in all.`,
    conversations.length > made.length &&
      `Left out ${count(conversations.length - made.length, "conversation")} with no request or no reply. Spans hold these only if content capture is on.`,
    ...[...omissions].map(([why, all]) => `Left out ${count(all.length, "call")} of ${why}.`),
    secrets > 0 && `Replaced ${count(secrets, "secret")} with SECRET-N. Label the fields that held them private.`,
  ];
  const labelled = notes.filter((note) => note !== false).map((note) => `${file}: ${note}`);
  return { tasks, tools, inferred, team, notes: labelled, isWhole: unreadable.length === 0 };
}

function sessionNotes(tasks: readonly Task[], { session = [] }: LogOptions): string[] {
  return session.flatMap(([name, path]) => {
    const lacking = tasks.filter((task) => task.session?.[name] === undefined).length;
    return lacking > 0 ? `Found nothing at ${path} for ${count(lacking, "task")}, whose session has no ${name}.` : [];
  });
}

function failureNote(tasks: readonly Task[]): string | false {
  const looksFailed = tasks.flatMap(({ plan = [] }) => plan.filter(isCall)).filter(readsLikeError);
  return (
    looksFailed.length > 0 &&
    `The results of ${count(looksFailed.length, "call")} read like errors, and count as working. To mark them, import again with --failed, such as --failed Error.`
  );
}

function taskOf(
  { request, input, session, steps }: LoggedTask,
  tools: ReadonlyMap<string, Tool>,
): { task: Task; omitted: string[]; dropped: number } {
  const omitted: string[] = [];
  const kept = steps.flatMap((step): PlanStep[] => {
    if (isPass(step)) return [];
    if (!isCall(step)) return [step];
    const { call, args, result, failed } = step;
    const tool = tools.get(call);
    const fault = !args ? "its arguments cannot be read" : !failed && tool && misfitOf(tool, args);
    if (args && !fault) return [{ call, args, ...(result !== undefined && { result }), ...(failed && { failed }) }];
    omitted.push(`${call}: ${fault}`);
    return [];
  });
  // The team never acted on a last word, such as a goodbye.
  const acted = kept.slice(0, kept.findLastIndex((step) => !("user" in step)) + 1);
  const { value: logged, dropped } = withoutSecrets({
    request,
    ...(input !== undefined && { input }),
    ...(session && { session }),
    plan: acted,
  });

  const last = logged.plan.at(-1);
  const ending = last && "say" in last ? { plan: logged.plan.slice(0, -1), answer: last.say } : {};
  const words =
    logged.request
      .normalize("NFC")
      .toLowerCase()
      .match(/[\p{L}\d]{1,20}/gu) ?? [];
  const id = [...words.slice(0, 4), digest(logged).slice(0, 6)].join("-");
  return { task: { id, ...logged, ...ending, mentions: [], holdout: false }, omitted, dropped };
}
