import { inlined } from "../../../../schema/channel.js";
import { countValues } from "../../../../schema/channel-values.js";
import type { JsonObject } from "../../../../support/json.js";
import { shorten } from "../../../../support/text.js";
import { someOf } from "../../../../ui/format.js";
import type { Difference, HeldTool, TeamEdge, TeamNode } from "./graph.js";

/** The words on a drawing of the team, which are the same in every view. */

export const SIGNS: Record<Difference, string> = { same: "", new: "+", removed: "−", changed: "~" };

const MAX_LISTED_CHARS = 28;
const MAX_TRANSITIONS = 8;

/** Such as "new reviewer". An agent that is as it was has none. */
export function nodeTag({ role, difference }: TeamNode): string {
  return tagOf(role === "agent" ? "" : role, difference);
}

function tagOf(noun: string, difference: Difference): string {
  if (difference === "same") return noun;
  if (noun === "") return difference;
  return difference === "changed" || noun === "entry" ? `${noun}, ${difference}` : `${difference} ${noun}`;
}

/** Who speaks next in a chat. */
export function orderLines({ chat }: TeamNode): string[] {
  if (!chat) return [];
  if (chat.order !== "selected") return [`in turn: ${someOf(chat.members, 6)}`];
  const rules = Object.entries(chat.transitions ?? {}).map(([member, next]) => `after ${member}: ${someOf(next)}`);
  if (rules.length === 0) return ["any member may speak"];
  const more = rules.length - MAX_TRANSITIONS;
  return [...rules.slice(0, MAX_TRANSITIONS), ...(more > 0 ? [`and ${more} more`] : [])];
}

export function toolName({ tool, difference }: HeldTool): string {
  return `${SIGNS[difference]}${shorten(tool, 40)}`;
}

/** Where a tool moved, if it did. */
export function movedText({ difference, other }: HeldTool): string {
  return other === undefined ? "" : `${difference === "new" ? "from" : "to"} ${shorten(other, 28)}`;
}

export function toolNote(held: HeldTool): string {
  return [movedText(held), held.controls].filter(Boolean).join(", ");
}

/** Nothing for a plain message that is as it was. A review or a seat in a chat that comes or goes with one of its ends needs no word. */
export function edgeLabel(
  { kind, sends, returns, difference, from, to }: TeamEdge,
  nodes: readonly TeamNode[],
): string[] {
  const ends = kind === "review" || kind === "chat" ? [nodes[from], nodes[to]] : [];
  const isImplied = ends.some((node) => node?.difference === difference);
  const title = tagOf(kind === "handoff" ? kind : "", isImplied ? "same" : difference);
  return [title, sends && `sends ${valuesText(sends)}`, returns && `reply ${valuesText(returns)}`].flatMap(
    (line) => line || [],
  );
}

/** A type that has room for any text or number protects no secret, and must not look as if it did. */
function valuesText(schema: JsonObject): string {
  const size = countValues(inlined(schema));
  if (!Number.isFinite(size)) return "typed, but unbounded";
  const listed = Array.isArray(schema.enum) ? schema.enum : schema.const === undefined ? [] : [schema.const];
  const text = listed.map((value) => (typeof value === "string" ? value : JSON.stringify(value))).join(" / ");
  return text !== "" && text.length <= MAX_LISTED_CHARS ? `only ${text}` : `one of ${size} values`;
}
