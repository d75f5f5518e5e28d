import { groupBy } from "../../support/collections.js";
import { isObject, type Json, type JsonObject, objectOf, objectsOf } from "../../support/json.js";
import { asText, parsed } from "./records.js";
import { type Conversation, isMessage, type Turn, turnsOf } from "./turns.js";

/** The conversations in logs of OpenAI's Chat Completions and Responses APIs, and of Anthropic's Messages API. */
export function conversationsInMessages(records: Json[]): Conversation[] {
  const byResponse = new Map<Json | undefined, Turn[]>();

  function inList(list: Json[]): Conversation[] {
    const loose = list.filter(isObject).filter(isLoose);
    // A subagent's "user" is another agent, whose words must not become the request.
    const sessions = groupBy(loose, (record) => record.sessionId ?? record.session_id ?? record.conversation_id);
    const turnsIn = (record: JsonObject) =>
      turnsOf(messageIn(record)).filter(({ kind }) => !(record.isSidechain || record.isMeta) || kind !== "request");
    return [
      ...[...sessions.values()].map((session) => ({ turns: session.flatMap(turnsIn), tools: [] })),
      ...list.flatMap((record) => {
        if (Array.isArray(record)) return inList(record);
        return isObject(record) && !isLoose(record) ? inRecord(record) : [];
      }),
    ];
  }

  function inRecord(record: JsonObject): Conversation[] {
    const request = bodyOf(record.request ?? record.params ?? record);
    const response = bodyOf(record.response ?? record);
    const given = request.messages ?? request.input;
    const replies = repliesIn(response);
    const sent = typeof given === "string" ? [{ role: "user", content: given }] : objectsOf(given).filter(isMessage);
    if (sent.length === 0 || (typeof given === "string" && replies.length === 0)) {
      const inner = record.conversations ?? record.conversation ?? record.data ?? record.logs ?? record.items;
      return Array.isArray(inner) ? inList(inner) : [];
    }
    const earlier = byResponse.get(request.previous_response_id ?? null) ?? [];
    const turns = [...earlier, ...[...sent, ...replies].flatMap(turnsOf)];
    if (asText(response.id)) byResponse.set(response.id, turns);
    return [{ turns, tools: objectsOf(request.tools ?? request.functions ?? response.tools) }];
  }
  return inList(records);
}

const messageIn = (record: JsonObject) => (isObject(record.message) ? record.message : record);
const isLoose = (record: JsonObject) => record.messages === undefined && isMessage(messageIn(record));

function bodyOf(given: Json): JsonObject {
  const wrapper = objectOf(parsed(given));
  const body = parsed(wrapper.body);
  return isObject(body) ? body : wrapper;
}

function repliesIn(response: JsonObject): JsonObject[] {
  const [choice] = objectsOf(response.choices);
  return objectsOf(choice?.message ?? response.output ?? response).filter(isMessage);
}
