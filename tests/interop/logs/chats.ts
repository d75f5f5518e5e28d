import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Json, JsonObject } from "../../../src/support/json.js";
import { scratch } from "../../helpers/systems.js";

export const user = (content: string): JsonObject => ({ role: "user", content });
export const say = (content: string): JsonObject => ({ role: "assistant", content });

/** A call and its result, as Chat Completions logs them. */
export const called = (name: string, args: Json, result: Json, agent?: string): JsonObject[] => [
  {
    role: "assistant",
    ...(agent && { name: agent }),
    tool_calls: [{ id: "c", type: "function", function: { name, arguments: JSON.stringify(args) } }],
  },
  { role: "tool", tool_call_id: "c", content: typeof result === "string" ? result : JSON.stringify(result) },
];

export const jsonLines = (records: readonly Json[]): string => records.map((one) => JSON.stringify(one)).join("\n");

export function writeLog(content: string | Buffer, name = "log.jsonl"): string {
  const file = join(scratch(), name);
  writeFileSync(file, content);
  return file;
}
