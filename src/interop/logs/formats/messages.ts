import { isObject, type Json, type JsonObject, objectOf, objectsOf } from "../../../support/json.js";
import { offerOf } from "../offers.js";
import { asText, parsed } from "../records.js";
import { isMessage, type LoggedTurn, turnsOf } from "../turns.js";
import type { LogFormat } from "./format.js";
import { momentOf } from "./trace.js";

/** One message to a record. */
export const looseMessages: LogFormat = {
  partsOf(record) {
    // Claude Code also keeps a copy of each message that it sends to the API, without the marks of who wrote it.
    if (asText(record.type)?.startsWith("api-request")) return [];
    if (record.messages !== undefined || !isMessage(messageIn(record))) return [];
    return [{ value: record, of: record.sessionId ?? record.session_id ?? record.conversation_id ?? null }];
  },
  conversationOf(records) {
    const subagents = new Map<Json | undefined, string>();
    let latest: string | undefined;
    const turns = inOrder(records).flatMap((record) => {
      const isSubagents = Boolean(record.isSidechain || record.parent_tool_use_id);
      const turns = turnsOf(isMachines(record) ? { ...messageIn(record), isSynthetic: true } : messageIn(record));
      for (const turn of turns) {
        const started = turn.kind === "call" && asText(turn.args?.subagent_type);
        if (started) for (const key of [turn.id, turn.args?.prompt]) subagents.set(key, started);
      }
      // A subagent's "user" is another agent, whose words must not become the request.
      if (!isSubagents) return turns.filter(({ kind }) => !record.isMeta || kind !== "input");
      const prompt = turns.find((turn): turn is LoggedTurn & { text: string } => turn.kind === "request")?.text;
      const keys = [record.parent_tool_use_id, record.agentId, record.parentUuid, prompt].filter(Boolean);
      latest = asText(record.attributionAgent) ?? keys.map((key) => subagents.get(key)).find(Boolean) ?? latest;
      for (const key of [record.agentId, record.uuid]) if (key && latest) subagents.set(key, latest);
      return turns
        .filter(({ kind }) => kind !== "request" && kind !== "reply")
        .map((turn) => (turn.kind === "call" ? { ...turn, agent: latest } : turn));
    });
    return { turns, tools: [] };
  },
};

/** A subagent's records may come from a file of their own, after all of the session's. */
function inOrder(records: JsonObject[]): JsonObject[] {
  if (!records.some(({ isSidechain }) => isSidechain) || !records.every(({ timestamp }) => timestamp)) return records;
  return records.toSorted((a, b) => momentOf(a.timestamp) - momentOf(b.timestamp));
}

/** Claude Code marks what it writes in the user's role. */
function isMachines({ isCompactSummary, isMeta, isSynthetic, isVisibleInTranscriptOnly, origin }: JsonObject): boolean {
  const { kind = "human" } = objectOf(origin);
  return Boolean(isCompactSummary || isMeta || isSynthetic || isVisibleInTranscriptOnly) || kind !== "human";
}

/** A list of messages to a record: a call to OpenAI's or Anthropic's APIs, or a conversation that was saved whole. */
export const exchanges: LogFormat = {
  partsOf: (record) => (messagesIn(record).length > 0 ? [{ value: record }] : []),
  conversationOf([record = {}]) {
    const [request, response] = [requestIn(record), responseIn(record)];
    const tools = objectsOf(request.tools ?? request.functions ?? objectOf(request.config).tools ?? response.tools);
    const turns = messagesIn(record).flatMap(turnsOf);
    // The tools are those of whoever spoke after the last turn or result.
    const at = turns.findLastIndex(({ kind }) => /^(request|input|result)$/.test(kind)) + 1;
    return {
      turns: tools.length > 0 ? turns.toSpliced(at, 0, offerOf(tools)) : turns,
      tools,
      id: asText(response.id),
      continues: asText(request.previous_response_id),
    };
  },
};

/** Under these, a record holds other records. */
export const WRAPPER_KEYS = ["conversations", "data", "logs", "items"];

/** Under these, a graph's snapshot or checkpoint holds its state. */
const STATE_KEYS = ["values", "channel_values", "checkpoint", "state", "output", "outputs", "result"];

function messagesIn(record: JsonObject): JsonObject[] {
  const request = requestIn(record);
  const response = responseIn(record);
  const [choice] = objectsOf(response.choices ?? response.candidates);
  // The AI SDK gives only the new messages. A graph gives its whole state.
  const listedReplies = record.response ? objectsOf(response.messages) : objectsOf(record.responseMessages);
  if (listedReplies.flatMap(turnsOf).some(({ kind }) => kind === "request")) return listedReplies.filter(isMessage);
  const reply =
    listedReplies.length > 0 ? listedReplies : (choice?.message ?? choice?.content ?? response.output ?? response);
  const replies = objectsOf(reply).filter(isMessage);
  const given = request.messages ?? request.input ?? request.contents ?? request.prompt;
  if (typeof given === "string" && replies.length > 0) return [{ role: "user", content: given }, ...replies];
  const listed = messagesAmong(objectsOf(given));
  const sent = listed.length > 0 ? listed : onlyListIn(request);
  return sent.length > 0 ? [...sent, ...replies] : [];
}

/** Beside messages, whatever else holds content is kept too, so that it is named as unread. */
function messagesAmong(list: JsonObject[]): JsonObject[] {
  const holdsContent = ({ type, content, data, kwargs }: JsonObject) =>
    type !== "reasoning" && (content ?? data ?? kwargs);
  return list.some(isMessage) ? list.filter((one) => isMessage(one) || holdsContent(one)) : [];
}

/** The messages under a key of the application's own choosing. Of two such lists, nothing says which one happened. */
function onlyListIn(record: JsonObject): JsonObject[] {
  const lists = Object.entries(record).flatMap(([key, value]) => {
    const list = parsed(value);
    const messages = Array.isArray(list) && !WRAPPER_KEYS.includes(key) ? messagesAmong(list.filter(isObject)) : [];
    return messages.flatMap(turnsOf).some(({ kind }) => kind === "request") ? [messages] : [];
  });
  const state = STATE_KEYS.map((key) => record[key]).find(isObject);
  return lists.length === 1 ? lists.flat() : lists.length === 0 && state ? onlyListIn(state) : [];
}

const messageIn = (record: JsonObject) => (isObject(record.message) ? record.message : record);
const requestIn = (record: JsonObject) => bodyOf(record.request ?? record.params) ?? bodyOf(record) ?? record;
const responseIn = (record: JsonObject) => bodyOf(record.response ?? record) ?? {};

function bodyOf(given: Json | undefined): JsonObject | undefined {
  const wrapper = parsed(given);
  const body = parsed(objectOf(wrapper).body);
  return [body, wrapper].find(isObject);
}
