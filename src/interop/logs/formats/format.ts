import type { Json, JsonObject } from "../../../support/json.js";
import type { Conversation } from "../turns.js";

/**
 * What a record holds of one conversation. Parts with the same `of` belong together, whichever records hold them, and
 * `null` stands for the list or file that the record is in. A part with no `of` is a whole conversation.
 * Where one of them names a `thread`, they all belong with that thread's other parts.
 */
export type Part = { value: JsonObject; of?: Json; thread?: Json };

/** One way to log conversations. It keeps no state, and never throws, whatever the record holds. */
export type LogFormat = {
  /** Empty if the record is not in this format. */
  partsOf(record: JsonObject): Part[];
  /** Gets the parts in the order of the log. */
  conversationOf(parts: JsonObject[]): Conversation;
};
