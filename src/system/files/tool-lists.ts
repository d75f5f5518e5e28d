import { isObject, type Json } from "../../support/json.js";
import type { Path } from "./problems.js";
import type { Source } from "./read-document.js";

const KINDS = { controls: "argument", hazards: "outside" };

/** The document with one control, or hazard, for each tool of a `tool` list. Each has its tool after its id. */
export function withToolListsExpanded(source: Source): Source {
  return Object.entries(KINDS).reduce((expanded, [key, kind]) => expand(expanded, key, kind), source);
}

function expand(source: Source, key: string, kind: string): Source {
  const document = source.value as Json;
  const written = isObject(document) ? document[key] : undefined;
  if (!isObject(document) || !Array.isArray(written)) return source;
  const entries = written.flatMap((entry, index): { entry: Json; index: number; position?: number }[] => {
    const tools = isObject(entry) && String(entry.kind).toLowerCase() === kind ? entry.tool : undefined;
    if (!isObject(entry) || !Array.isArray(tools) || tools.length === 0) return [{ entry, index }];
    const hasIds = tools.length > 1 && (typeof entry.id === "string" || typeof entry.id === "number");
    return tools.map((tool, position) => ({
      entry: { ...entry, tool, ...(hasIds && { id: `${entry.id}:${tool}` }) },
      index,
      position,
    }));
  });
  if (entries.every(({ position }) => position === undefined)) return source;
  const asWritten = (path: Path): Path => {
    const [first, at, ...rest] = path;
    const { index, position } = (first === key && entries[Number(at)]) || {};
    if (index === undefined) return path;
    return [key, index, ...(rest[0] === "tool" && position !== undefined ? ["tool", position] : rest)];
  };
  return {
    value: { ...document, [key]: entries.map(({ entry }) => entry) },
    locate: (path) => source.locate(asWritten(path)),
    typedAt: (path) => source.typedAt(asWritten(path)),
  };
}
