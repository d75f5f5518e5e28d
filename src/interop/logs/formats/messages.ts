import { isObject, type Json, type JsonObject, objectOf, objectsOf } from "../../../support/json.js";
import { asText, parsed } from "../records.js";
import { isMessage, turnsOf } from "../turns.js";
import type { LogFormat } from "./format.js";

/** One message to a record. */
export const looseMessages: LogFormat = {
  partsOf(record) {
    if (record.messages !== undefined || !isMessage(messageIn(record))) return [];
    return [{ value: record, of: record.sessionId ?? record.session_id ?? record.conversation_id ?? null }];
  },
  conversationOf: (records) => ({
    turns: records.flatMap((record) =>
      // A subagent's "user" is another agent, whose words must not become the request.
      turnsOf(messageIn(record)).filter(({ kind }) => !(record.isSidechain || record.isMeta) || kind !== "request"),
    ),
    tools: [],
  }),
};

/** A list of messages to a record: a call to OpenAI's or Anthropic's APIs, or a conversation that was saved whole. */
export const exchanges: LogFormat = {
  partsOf: (record) => (messagesIn(record).length > 0 ? [{ value: record }] : []),
  conversationOf([record = {}]) {
    const [request, response] = [requestIn(record), responseIn(record)];
    return {
      turns: messagesIn(record).flatMap(turnsOf),
      tools: objectsOf(request.tools ?? request.functions ?? response.tools),
      id: asText(response.id),
      continues: asText(request.previous_response_id),
    };
  },
};

/** Under these, a record holds other records. */
export const WRAPPER_KEYS = ["conversations", "data", "logs", "items"];

function messagesIn(record: JsonObject): JsonObject[] {
  const request = requestIn(record);
  const [choice] = objectsOf(responseIn(record).choices);
  const replies = objectsOf(choice?.message ?? responseIn(record).output ?? responseIn(record)).filter(isMessage);
  const given = request.messages ?? request.input;
  if (typeof given === "string" && replies.length > 0) return [{ role: "user", content: given }, ...replies];
  const listed = objectsOf(given).filter(isMessage);
  const sent = listed.length > 0 ? listed : onlyListIn(request);
  return sent.length > 0 ? [...sent, ...replies] : [];
}

/** The messages under a key of the application's own choosing. Of two such lists, nothing says which one happened. */
function onlyListIn(record: JsonObject): JsonObject[] {
  const lists = Object.entries(record).flatMap(([key, value]) => {
    const list = parsed(value);
    const messages = Array.isArray(list) && !WRAPPER_KEYS.includes(key) ? list.filter(isObject).filter(isMessage) : [];
    return messages.flatMap(turnsOf).some(({ kind }) => kind === "request") ? [messages] : [];
  });
  return lists.length === 1 ? lists.flat() : [];
}

const messageIn = (record: JsonObject) => (isObject(record.message) ? record.message : record);
const requestIn = (record: JsonObject) => bodyOf(record.request ?? record.params) ?? bodyOf(record) ?? record;
const responseIn = (record: JsonObject) => bodyOf(record.response ?? record) ?? {};

function bodyOf(given: Json | undefined): JsonObject | undefined {
  const wrapper = parsed(given);
  const body = parsed(objectOf(wrapper).body);
  return [body, wrapper].find(isObject);
}
