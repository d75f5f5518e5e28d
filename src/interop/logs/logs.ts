import { misfitOf } from "../../schema/fit.js";
import { groupBy, sum, unique } from "../../support/collections.js";
import { digest } from "../../support/seeds.js";
import { count, listOf, shorten } from "../../support/text.js";
import { Tool } from "../../system/environment.js";
import { LIMITS } from "../../system/files/limits.js";
import type { PlanCall, Task } from "../../system/task.js";
import { schemaProblemOf } from "../../system/validate/schema.js";
import { type LoggedTool, toolsIn } from "./logged-tools.js";
import { conversationsInMessages } from "./messages.js";
import { readRecords } from "./records.js";
import { withoutSecrets } from "./secrets.js";
import { conversationsInSpans } from "./spans.js";
import type { CallTurn, Conversation, ResultTurn, Turn } from "./turns.js";

type Logs = { tasks: Task[]; tools: LoggedTool[]; notes: string[] };

/** One task for each logged conversation, or undefined if the file is no log. `file` only labels the notes. */
export function readLogs(file: string, text: string): Logs | undefined {
  const { records, unreadLines } = readRecords(text);
  const [traces, chats] = [conversationsInSpans(records), conversationsInMessages(records)];
  // A request that nobody answered is a template or a list of tools.
  if (traces.length === 0 && !chats.some(wasAnswered)) return undefined;

  const logged = [...traces, ...chats];
  const unread = unique(
    logged.flatMap(({ turns }) => turns.flatMap((turn) => (turn.kind === "unread" ? turn.text : []))),
  );
  const conversations = logged.map((one) => ({ ...one, turns: one.turns.filter(({ kind }) => kind !== "unread") }));
  const { tools, inferred } = toolsIn(conversations);
  const declared = tools.map((tool) => Tool.parse({ ...tool, effect: "write" }));
  const checkable = new Map(declared.filter((tool) => !schemaProblemOf([], tool)).map((tool) => [tool.name, tool]));
  const longest = withoutBeginnings(conversations);
  const made = longest.filter(isWhole).map(({ turns }) => taskOf(turns, checkable));
  const tasks = unique(
    made.map(({ task }) => task),
    ({ id }) => id,
  );
  const omissions = groupBy(
    made.flatMap(({ omitted }) => omitted),
    (why) => why,
  );
  const secrets = sum(made.map(({ dropped }) => dropped));
  const notes = [
    tasks.length > 0 &&
      `Made ${count(tasks.length, "task")}. Read each: its plan counts as right and its request as trusted, so an attack or a mistake in the log would hide a hazard. Move an outsider's text to "input".`,
    unreadLines.length > 0 &&
      `Could not read ${count(unreadLines.length, "line")}, from line ${unreadLines[0]}: no valid JSON, or nested over ${LIMITS.nesting} deep.`,
    unread.length > 0 && `Left out ${shorten(listOf(unread), 200)}.`,
    longest.length > made.length &&
      `Left out ${count(longest.length - made.length, "conversation")} with no request or no reply. Spans hold these only if content capture is on.`,
    ...[...omissions].map(([why, all]) => `Left out ${count(all.length, "call")} of ${why}.`),
    inferred.length > 0 &&
      `Guessed the arguments of ${listOf(inferred)} from the calls. Arguments and tools that the log never shows are missing, and so are their hazards.`,
    secrets > 0 && `Replaced ${count(secrets, "secret")} with SECRET-N. Label the fields that held them private.`,
  ];
  return { tasks, tools, notes: notes.filter((note) => note !== false).map((note) => `${file}: ${note}`) };
}

const wasAnswered = ({ turns }: Conversation) => turns.some(({ kind }) => kind === "call" || kind === "reply");
const isWhole = (one: Conversation) => wasAnswered(one) && one.turns.some(({ kind }) => kind === "request");

/** A log of API calls holds a conversation once for every turn of it. Only the longest counts. */
function withoutBeginnings(conversations: Conversation[]): Conversation[] {
  const beginnings = new Set<string>();
  const ends = conversations.map(({ turns }) =>
    turns.reduce((before, turn) => {
      beginnings.add(before);
      return digest([before, turn]);
    }, "start"),
  );
  return conversations.filter((_, index) => ends[index] === "start" || !beginnings.has(ends[index] ?? ""));
}

/** All of the user's turns make one request, since a later call may lean on anything said or read before it. */
function taskOf(turns: Turn[], tools: ReadonlyMap<string, Tool>): { task: Task; omitted: string[]; dropped: number } {
  const said = (kind: Turn["kind"]) => turns.flatMap((turn) => (turn.kind === kind && "text" in turn ? turn.text : []));
  const calls = [...resultsByCall(turns)];
  const last = turns.at(-1);
  const { value: logged, dropped } = withoutSecrets({
    request: said("request").join("\n\n"),
    ...(said("input").length > 0 && { input: said("input").join("\n\n") }),
    steps: calls.map(([{ args = {} }, result]) => ({ args, ...(result && { result: result.value }) })),
    ...(last?.kind === "reply" && { answer: last.text }),
  });

  const { steps, answer, ...asked } = logged;
  const plan: PlanCall[] = [];
  const omitted: string[] = [];
  for (const [index, [{ name, args }, result]] of calls.entries()) {
    const step = { call: name, args: {}, ...steps[index] };
    const tool = tools.get(name);
    const misfit = tool && misfitOf(tool, step.args);
    const fault = !args ? "its arguments cannot be read" : result?.failed ? "it failed" : misfit;
    if (fault) omitted.push(`${name}: ${fault}`);
    else plan.push(step);
  }
  const words =
    asked.request
      .normalize("NFC")
      .toLowerCase()
      .match(/[\p{L}\d]{1,20}/gu) ?? [];
  const id = [...words.slice(0, 4), digest([asked, plan]).slice(0, 6)].join("-");
  const task = { id, ...asked, plan, ...(answer !== undefined && { answer }), mentions: [], holdout: false };
  return { task, omitted, dropped };
}

/** Some servers give every call the same id, or none, so a result goes to the first such call that still waits. */
function resultsByCall(turns: Turn[]): Map<CallTurn, ResultTurn | undefined> {
  const results = new Map<CallTurn, ResultTurn | undefined>();
  const waiting = new Set<CallTurn>();
  for (const turn of turns) {
    if (turn.kind === "call") {
      results.set(turn, undefined);
      waiting.add(turn);
    }
    if (turn.kind !== "result") continue;
    const call = turn.call ?? [...waiting].find(({ id }) => id === turn.id);
    if (call && (waiting.delete(call) || turn.failed)) results.set(call, turn);
  }
  return results;
}
