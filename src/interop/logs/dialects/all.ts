import type { JsonObject } from "../../../support/json.js";
import { fromAiSdk } from "./ai-sdk.js";
import { fromGemini } from "./gemini.js";
import { fromLangChain } from "./langchain.js";

/**
 * Rewrites a message with the keys of OpenAI's and Anthropic's APIs, which `turnsOf` reads. Undefined if the message is
 * not in this dialect. A part that it does not know is passed on as it is, so that it can be named as unread.
 */
export type Dialect = (message: JsonObject) => JsonObject | undefined;

/** One may hold another: a LangChain message can have Gemini's parts. */
const DIALECTS: Dialect[] = [fromLangChain, fromGemini, fromAiSdk];

export function inPlainDialect(message: JsonObject): JsonObject {
  return DIALECTS.reduce((plain, dialect) => dialect(plain) ?? plain, message);
}
