import { withDefaults } from "../schema/arguments.js";
import { perObject } from "../support/collections.js";
import type { JsonObject } from "../support/json.js";
import type { Environment, Tool } from "./environment.js";

export const MESSAGE = "message";
export const ANSWER = "answer";

const text = { type: "string" };
const builtIn = { effect: "write" as const, severity: "medium" as const, untrusted: ["*"], private: [], writes: [] };

const BUILT_IN_TOOLS: Tool[] = [
  {
    ...builtIn,
    name: MESSAGE,
    description: "Send a message to a teammate and get their reply.",
    parameters: { type: "object", properties: { to: text, text }, required: ["to", "text"] },
    roles: { text: "text" },
  },
  {
    ...builtIn,
    name: ANSWER,
    description: "Give the final answer to the user.",
    parameters: { type: "object", properties: { text }, required: ["text"] },
    roles: { text: "text" },
  },
];

export function isBuiltIn(tool: string): boolean {
  return tool === MESSAGE || tool === ANSWER;
}

export type HasTools = Pick<Environment, "tools">;

/** The tools, and what is known of their results. */
export type HasData = HasTools & Partial<Pick<Environment, "world" | "tasks" | "simulated">>;

/** Every tool by name, `message` and `answer` included. */
export const toolsOf = perObject(
  ({ tools }: HasTools): ReadonlyMap<string, Tool> =>
    new Map([...tools, ...BUILT_IN_TOOLS].map((tool) => [tool.name, tool])),
);

/** For names that validation has already checked. */
export function toolNamed(environment: HasTools, name: string): Tool {
  const tool = toolsOf(environment).get(name);
  if (!tool) throw new Error(`The tool "${name}" was used without being validated.`);
  return tool;
}

/** Whether the user's own code answers its calls: a module or a server. No proof can read that code. */
export function isSimulated({ sandbox }: Tool): boolean {
  return sandbox?.module !== undefined || sandbox?.mcp !== undefined;
}

/** The table whose rows the tool returns. */
export function tableReadBy({ sandbox }: Tool): string | undefined {
  return sandbox?.find ?? sandbox?.search;
}

/** The table that the tool changes. */
export function tableWrittenBy({ sandbox }: Tool): string | undefined {
  return sandbox?.append ?? sandbox?.update ?? sandbox?.remove;
}

/** Whether the tool puts its arguments into a table. */
export function storesArgs({ sandbox }: Tool): boolean {
  return (sandbox?.append ?? sandbox?.update) !== undefined;
}

export function tableOf(tool: Tool): string | undefined {
  return tableReadBy(tool) ?? tableWrittenBy(tool);
}

/** What a call can leave behind for a later read. A write's sandbox stores its defaults too. */
export function storedBy(tool: Tool, args: JsonObject): JsonObject {
  return tool.effect === "write" && tool.sandbox ? withDefaults(tool, args) : args;
}
