import { isObject, type Json, type JsonObject } from "../../support/json.js";
import { escaped } from "../../support/text.js";
import type { AgentSpec, Design, Edge } from "../../system/design.js";
import type { Environment } from "../../system/environment.js";
import { type Renamed, YAML_WORDS } from "./names.js";
import type { NewFile } from "./write-files.js";

export type Exported = {
  files: NewFile[];
  /** How the framework differs from what was tested, and what the user must do to run the files. */
  caveats: string[];
  renamed: Renamed[];
  /** Edges that the format could only make wider, and the agents behind them. */
  leftOut?: string[];
  /** Tools that the framework runs itself, so that no gate sees them. */
  ungated?: string[];
  /** The files install a hook, which passes those tools through the gate too. */
  hasHook?: boolean;
};

/** The system and the design as a command names them from any folder, and the two files that it reads. */
export type SystemFiles = { system: string; design?: string; files: string[] };

/** `agents` are those that the entry can reach, the entry first. No name may reach a path or any syntax unmapped. */
export type ExportFormat = ((system: {
  environment: Environment;
  design: Design;
  agents: AgentSpec[];
  source?: SystemFiles;
}) => Exported) & {
  /** Why an edge would allow more in this format than in the design. Such an edge is left out. */
  widens?: (edge: Edge, design: Design) => string | undefined;
};

export const GATEWAY_URL = "http://127.0.0.1:7878/mcp";

export const asJsonFile = (path: string, value: unknown): NewFile => ({ path, text: `${inAscii(value, 2)}\n` });

/** A YAML scalar on one line that every parser reads alike. Front matter may be cut at any `---`, so it holds none. */
export function quoted(text: string): string {
  return JSON.stringify(text).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]|-(?=--)/g, escaped);
}

/** A line a key. JSON is YAML, and as in `quoted`, its text holds nothing that a parser could trip on. */
export function asYamlLines(fields: JsonObject): string[] {
  const asFlow = (value: Json): string => {
    if (Array.isArray(value)) return `[${value.map(asFlow).join(", ")}]`;
    if (isObject(value)) return `{${asYamlLines(value).join(", ")}}`;
    return typeof value === "string" ? asScalar(value) : String(value);
  };
  return Object.entries(fields).map(([key, value]) => `${asScalar(key)}: ${asFlow(value)}`);
}

const asScalar = (text: string) =>
  /^[A-Za-z]\w*$/.test(text) && !YAML_WORDS.includes(text.toLowerCase()) ? text : quoted(text);

// Python may open the file in the encoding of its locale.
const inAscii = (value: unknown, indent: number) =>
  JSON.stringify(value, null, indent).replace(/[\u007f-\uffff]/g, escaped);

export function modelOf({ model = "" }: AgentSpec): { provider?: string; name?: string } {
  const [, provider, name] = /^([^:]+):(.+)$/s.exec(model) ?? [];
  return { provider, name };
}
