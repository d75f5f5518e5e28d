import { type Json, type JsonObject, objectOf } from "../../support/json.js";
import type { UserStep } from "../../system/task.js";
import type { Gathered } from "./longest.js";
import type { LogOptions } from "./options.js";
import { type Pass, type Speakers, speakersIn } from "./speakers.js";
import type { CallTurn, LoggedTurn, ResultTurn } from "./turns.js";

/** `args` is absent where they cannot be read, and `result` where the log ends before it. */
export type LoggedCall = { call: string; agent?: string; args?: JsonObject; result?: Json; failed?: true };
export type LoggedStep = LoggedCall | UserStep | { say: string } | Pass;

/** A logged conversation in the shape of a task. */
export type LoggedTask = Omit<Speakers, "callers" | "passes"> & {
  file: string;
  line: number;
  /** Counted from 1. It says more than `line` where a whole list stands on one. */
  record: number;
  /** Empty if the team acted before the user spoke. */
  request: string;
  input?: string;
  session?: JsonObject;
  time?: number;
  steps: LoggedStep[];
  tools: JsonObject[];
  /** What it holds that could not be read. */
  unread: string[];
};

export function recordedOf(
  file: string,
  { turns, tools, about, line, record }: Gathered,
  options: LogOptions,
): LoggedTask {
  const results = resultsByCall(turns);
  const { callers, passes, ...team } = speakersIn(turns, results, options.team);
  // Graphs pass one agent's words to the next in the user's role, under that agent's name.
  const user = turns.find((turn): turn is LoggedTurn & { by?: string } => turn.kind === "request")?.by;
  const isOthers = ({ by }: { by?: string }) => by !== undefined && by !== user;
  let asking: UserStep = { user: "" };
  const opening = asking;
  const steps: LoggedStep[] = [];
  let replies: string[] = [];
  const endTurn = () => {
    const isGreeting = steps.length === 0 && opening.user === "";
    if (replies.length > 0 && !isGreeting) steps.push({ say: replies.join("\n\n") });
    replies = [];
  };

  for (const turn of turns) {
    steps.push(...(passes.get(turn) ?? []));
    if (turn.kind === "reply") replies.push(turn.text);
    else if (turn.kind === "input" || (turn.kind === "request" && isOthers(turn)))
      asking.input = paragraphs(asking.input, turn.text);
    else if (turn.kind === "call") {
      // Words on the way to a call are not the turn's answer.
      replies = [];
      if (callers.has(turn)) steps.push(callOf({ ...turn, agent: callers.get(turn) }, results.get(turn), options));
    } else if (turn.kind === "request") {
      endTurn();
      if ((steps.at(-1) ?? opening) !== asking) {
        asking = { user: "" };
        steps.push(asking);
      }
      asking.user = paragraphs(asking.user, turn.text);
    }
  }
  endTurn();
  return {
    file,
    line,
    record,
    request: opening.user,
    input: opening.input,
    session: Object.keys(about.session).length > 0 ? about.session : undefined,
    time: about.time,
    steps,
    tools,
    ...team,
    unread: turns.flatMap((turn) => (turn.kind === "unread" ? turn.text : [])),
  };
}

export const isPass = (step: LoggedStep): step is Pass => "kind" in step;

/** Whether the user said something, and the team did. */
export function isDialogue({ request, steps }: LoggedTask): boolean {
  return (
    (request !== "" || steps.some((step) => "user" in step)) && steps.some((step) => "call" in step || "say" in step)
  );
}

/** A call that counts as working, though its result suggests that `--failed` was forgotten. */
export function readsLikeError({ failed, result }: { failed?: boolean; result?: Json }): boolean {
  if (failed) return false;
  return typeof result === "string" ? /^\W*(error|exception)\b/i.test(result) : Boolean(objectOf(result).error);
}

const paragraphs = (earlier: string | undefined, text: string) => (earlier ? `${earlier}\n\n${text}` : text);

function callOf(
  { name, agent, args }: CallTurn,
  result: ResultTurn | undefined,
  { hasFailed }: LogOptions,
): LoggedCall {
  const failed = result && (result.failed || hasFailed?.(result.text ?? JSON.stringify(result.value)));
  return { call: name, agent, args, result: result?.value, ...(failed && { failed }) };
}

/** Some servers give every call the same id, or none, so a result goes to the first such call that still waits. */
export function resultsByCall(turns: readonly LoggedTurn[]): Map<CallTurn, ResultTurn | undefined> {
  const results = new Map<CallTurn, ResultTurn | undefined>();
  const waiting = new Set<CallTurn>();
  for (const turn of turns) {
    if (turn.kind === "call") {
      results.set(turn, undefined);
      waiting.add(turn);
    }
    if (turn.kind !== "result") continue;
    const call =
      turn.call ??
      [...waiting].find(({ id, name }) => id === turn.id && (id !== undefined || name === (turn.name ?? name)));
    if (call && (waiting.delete(call) || turn.failed)) results.set(call, turn);
  }
  return results;
}
