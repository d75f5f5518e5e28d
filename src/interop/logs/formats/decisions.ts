import { type JsonObject, objectOf, objectsOf } from "../../../support/json.js";
import { ANSWER, MESSAGE } from "../../../system/tools.js";
import { asText } from "../records.js";
import { type LoggedTurn, resultOf } from "../turns.js";
import type { LogFormat } from "./format.js";

/** The guard's and the gateway's own log: a line for each decision, with what happened `since` the one before. */
export const decisions: LogFormat = {
  partsOf(record) {
    const { episode, agent, tool, outcome, since } = record;
    if ([episode, agent, tool, outcome].some((field) => typeof field !== "string")) return [];
    const { session } = objectsOf(since).find(({ type }) => type === "opened") ?? {};
    return [{ of: episode, value: { ...record, ...(session && { session }) } }];
  },

  conversationOf(lines) {
    // Replicas write side by side, so the order of the lines need not be that of the decisions.
    const placeOf = ({ serial }: JsonObject) => (typeof serial === "object" ? 0 : Number(serial ?? 0));
    const ordered = lines.toSorted((a, b) => placeOf(a) - placeOf(b));
    const seen = new Set<string>();
    const turns = ordered.flatMap((line) => {
      const id = asText(line.call);
      // A second line about a call says that it did not run after all.
      const isCorrection = id !== undefined && seen.has(id);
      if (id !== undefined) seen.add(id);
      return [...objectsOf(line.since).flatMap(happened), ...(isCorrection ? failureOf(line) : decided(line))];
    });
    const isWhole = objectsOf(ordered[0]?.since).some(({ type }) => type === "opened");
    const gap: LoggedTurn[] = isWhole
      ? []
      : [{ kind: "unread", text: "the start of episodes that began before this log" }];
    return { turns: [...gap, ...turns], tools: [] };
  },
};

function happened({ type, text, input, call, result }: JsonObject): LoggedTurn[] {
  const { kind, value, message } = objectOf(result);
  if (type === "result")
    return [
      kind === "error"
        ? resultOf(call, message, true)
        : { kind: "result", id: asText(call), value: value ?? null, failed: false },
    ];
  if (type !== "turn") return type === "opened" ? [] : [{ kind: "unread", text: "events of an unknown type" }];
  return [
    { kind: "request", text: asText(text) ?? "" },
    ...(asText(input) ? [{ kind: "input" as const, text: String(input) }] : []),
  ];
}

function decided(line: JsonObject): LoggedTurn[] {
  const { call, agent, tool, args, outcome } = line;
  if (tool === ANSWER) return outcome === "refused" ? [] : [{ kind: "reply", text: asText(objectOf(args).text) ?? "" }];
  // A log of the first release has no ids.
  const id = asText(call) ?? crypto.randomUUID();
  // The line does not say what kind of edge it took, nor whether `to` is a chat. Only a design can tell.
  const { to, text = "" } = objectOf(args);
  const passing = tool === MESSAGE && { args: { text }, passes: { to: asText(to) ?? "", kind: "message" as const } };
  return [
    { kind: "call", id, agent: asText(agent), name: String(tool), args: objectOf(args), ...passing },
    ...failureOf({ ...line, call: id }),
  ];
}

/** A call that was refused never ran, so it is no work that a design must keep. */
function failureOf({ call, outcome, by, reason }: JsonObject): LoggedTurn[] {
  return outcome === "refused"
    ? [resultOf(call, `Refused by ${asText(by) ?? "a control"}: ${asText(reason) ?? "no reason is given"}.`, true)]
    : [];
}
