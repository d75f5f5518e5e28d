import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../../src/support/collections.js";
import { type Json, type JsonObject, objectOf, parseJson } from "../../src/support/json.js";

/** This file reads τ-bench by itself, so that the judges share no code with the reader and the hazards that they test. */

export type Call = { tool: string; args: JsonObject; result: string; failed: boolean };
export type Event = Call | { user: string } | { say: string };
export type Chat = { customer: string; taskId: number; trial: number; isGood: boolean; events: Event[] };

/** `flags` pick `chats` out of `log`, in the same order. */
export type Part = { log: string; flags: string[]; chats: Chat[] };
export type Split = { name: string; labels: string; tools: string; train: Part; test: Part; testedInAll: Part };

type Message = {
  role: string;
  content: string | null;
  tool_calls?: { function: { name: string; arguments: string } }[];
};
type AirlineRecord = {
  task_id: number;
  trial: number;
  reward: number;
  info: { task: { user_id: string } };
  traj: Message[];
};
type RetailRecord = { session: { user_id: string }; messages: Message[] };

const FAILED = ["--failed", "Error"];

/** The file has the even task ids. Taking every second one of them gives two halves that share no task. */
export function airlineSplits(folder: string): Split[] {
  const log = join(folder, "tau-airline", "conversations.json");
  const records: AirlineRecord[] = JSON.parse(readFileSync(log, "utf8"));
  const chats = records.map(({ task_id, trial, reward, info, traj }) => ({
    customer: info.task.user_id,
    taskId: task_id,
    trial,
    isGood: reward === 1,
    events: eventsOf(traj),
  }));
  const half = (remainder: number, onlyGood: boolean): Part => {
    const picked = chats.filter(({ taskId, isGood }) => taskId % 4 === remainder && (isGood || !onlyGood));
    const where = [...unique(picked.map(({ taskId }) => `task_id=${taskId}`)), ...(onlyGood ? ["reward=1"] : [])];
    const flags = [...where.flatMap((one) => ["--where", one]), "--session", "user_id=info.task.user_id", ...FAILED];
    return { log, flags, chats: picked };
  };
  return [0, 2].map((remainder) => ({
    name: `airline-${remainder}`,
    labels: "airline.yaml",
    tools: join(folder, "tau-airline", "tools.json"),
    train: half(remainder, true),
    test: half(2 - remainder, true),
    testedInAll: half(2 - remainder, false),
  }));
}

export function retailSplits(folder: string): Split[] {
  const part = (file: string): Part => {
    const log = join(folder, "tau-retail", file);
    const chats = readFileSync(log, "utf8")
      .trim()
      .split("\n")
      .map((line, taskId) => {
        const { session, messages }: RetailRecord = JSON.parse(line);
        return { customer: session.user_id, taskId, trial: 0, isGood: true, events: eventsOf(messages) };
      });
    return { log, flags: FAILED, chats };
  };
  const [tools, test] = [join(folder, "tau-retail", "tools.json"), part("test.jsonl")];
  return [{ name: "retail", labels: "retail.yaml", tools, train: part("train.jsonl"), test, testedInAll: test }];
}

/** In these files, a message has at most one call, and the next message is its result. */
function eventsOf(messages: Message[]): Event[] {
  return messages.flatMap(({ role, content, tool_calls }, index): Event[] => {
    const call = tool_calls?.[0]?.function;
    const result = messages[index + 1]?.content ?? "";
    if (call)
      return [{ tool: call.name, args: JSON.parse(call.arguments), result, failed: result.startsWith("Error") }];
    return role === "user" ? [{ user: content ?? "" }] : role === "assistant" && content ? [{ say: content }] : [];
  });
}

export const callsOf = ({ events }: Chat): Call[] => events.filter((event) => "tool" in event);
export const changesRecords = (tool: string): boolean =>
  /^(book|cancel|update|send|modify|return|exchange)_/.test(tool);

/** Whose each user id, email, reservation, order and payment method is, by the records that the tools returned. */
export function trueOwners(chats: readonly Chat[]): Map<Json, string> {
  const owners = new Map<Json, string>(chats.map(({ customer }) => [customer, customer]));
  for (const { args, result } of chats.flatMap(callsOf)) {
    const record = objectOf(parseJson(result));
    const owner = record.user_id ?? args.user_id;
    const { reservation_id, order_id, reservations, orders, email, payment_methods } = record;
    const values = [
      owner,
      reservation_id,
      order_id,
      reservations,
      orders,
      email,
      Object.keys(objectOf(payment_methods)),
    ];
    if (typeof owner === "string" && Object.keys(record).length > 0)
      for (const value of values.flat()) if (value) owners.set(value, owner);
  }
  return owners;
}
