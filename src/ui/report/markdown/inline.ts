import { type Block, type Content, type Inline, partsOf } from "../document.js";
import { code, text } from "./escape.js";

const INLINE_KINDS: readonly string[] = [
  "code",
  "strong",
  "small",
  "badge",
  "link",
  "line-break",
] satisfies Inline["kind"][];
const MAX_ITEMS = 3;

export function isInline(part: Inline | Block | string): part is Inline | string {
  return typeof part === "string" || INLINE_KINDS.includes(part.kind);
}

type Run = { kind: "text" | "code" | "strong"; text: string };

/** Any content as one line. Neighbouring texts are escaped together, so that no two harmless halves make markup. */
export function inline(content: Content): string {
  const runs: Run[] = [];
  for (const run of runsOf(content)) {
    const last = runs.at(-1);
    if (last?.kind === "text" && run.kind === "text") last.text += run.text;
    else runs.push({ ...run });
  }
  // Two code spans that touch would be read as one longer run of backticks.
  return runs
    .map(escaped)
    .reduce((line, next) => (line.endsWith("`") && next.startsWith("`") ? `${line} ${next}` : line + next), "")
    .trim();
}

function escaped(run: Run): string {
  if (run.kind === "code") return code(run.text);
  const words = text(run.text);
  if (run.kind === "strong") return words && `**${words}**`;
  return `${/^\s/.test(run.text) ? " " : ""}${words}${words && /\s$/.test(run.text) ? " " : ""}`;
}

/** Of a block that stands in a line or a cell, only its words are kept. */
function runsOf(content: Content): Run[] {
  return partsOf(content).flatMap((part): Run[] => {
    if (typeof part === "string") return [{ kind: "text", text: part }];
    switch (part.kind) {
      case "code":
      case "strong":
        return [part];
      case "badge":
      case "link":
        return runsOf(part.text);
      case "line-break":
        return runsOf(" ");
      case "small":
        return runsOf(part.content);
      case "paragraph":
      case "note":
      case "container":
        return runsOf([" ", part.content]);
      case "details":
        return runsOf([" ", part.summary, ":", part.content, "."]);
      case "list": {
        const more = part.items.length - MAX_ITEMS;
        const items = part.items.slice(0, MAX_ITEMS).map((item, index) => [index > 0 ? ", " : " ", item]);
        return runsOf([items, more > 0 && ` and ${more} more`]);
      }
      default:
        return [];
    }
  });
}
