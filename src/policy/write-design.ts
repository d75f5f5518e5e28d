import { Document, isCollection, isMap, isScalar, isSeq, type Scalar, visit } from "yaml";
import { groupBy } from "../support/collections.js";
import { escaped, toSafeLine } from "../support/text.js";
import type { Design } from "../system/design.js";
import { describeControl } from "./controls.js";
import type { Control } from "./kinds/all.js";

/** A design as a file for a person to review: controls stand together by tool, each under a sentence that reads it. */
export function designToYaml(design: Design, heading: readonly string[] = []): string {
  const controls = [...groupBy(design.controls, ({ tool }) => tool).values()].flat();
  const { format, entry, agents, edges, chats = [], reviewers, controls: _unsorted, ...extensions } = design;
  const sections = Object.entries({ agents, edges, chats, reviewers, controls: controls.map(inReadingOrder) });
  const document = new Document(
    { format, entry, ...extensions, ...Object.fromEntries(sections.filter(([, list]) => list.length > 0)) },
    { aliasDuplicateObjects: false },
  );
  if (heading.length > 0) document.commentBefore = heading.map((line) => ` ${toSafeLine(line)}`).join("\n");

  visit(document, {
    Seq(_key, list) {
      list.flow = list.items.every(isScalar);
    },
    Pair(_key, { key, value }, ancestors) {
      if (!isScalar(key)) return;
      if (ancestors.length === 2 && isSeq(value)) key.spaceBefore = true;
      if (isMap(value)) value.flow = true;
      if (key.value === "instructions" && isScalar(value) && isLongProse(String(value.value)))
        value.type = "BLOCK_FOLDED";
    },
    Scalar(_key, scalar, ancestors) {
      keepAsNumber(scalar);
      if (typeof scalar.value !== "string") return;
      const isInFlow = ancestors.some((node) => isCollection(node) && node.flow);
      if (NEEDS_QUOTES.test(scalar.value) || (isInFlow && /\s/.test(scalar.value))) scalar.type = "QUOTE_DOUBLE";
    },
  });
  const list = document.get("controls");
  for (const [index, control] of controls.entries()) {
    const node = isSeq(list) ? list.items[index] : undefined;
    if (!isMap(node)) continue;
    node.commentBefore = ` ${toSafeLine(describeControl(control))}`;
    node.spaceBefore = index > 0;
  }
  return document.toString({ lineWidth: 110, flowCollectionPadding: false }).replace(UNSEEN, escaped);
}

/** In plain digits, a whole number past 2^53 would be read back as an identifier. */
export function keepAsNumber(scalar: Scalar): void {
  if (Number.isInteger(scalar.value) && !Number.isSafeInteger(scalar.value)) scalar.format = "EXP";
}

// A model may have written the text, and a reviewer must see all of it. The library leaves these as they are.
const UNSEEN = /[\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
// Also what the reader would take for a merge key or a paste from the web, and the spacing that folding gets wrong.
const NEEDS_QUOTES = new RegExp(`${UNSEEN.source}|^<<$|^[\\s\\u200b]|:\\u00a0|[ \\t]\\n|\\n[ \\t]+$`);

const isLongProse = (text: string) => text.length > 90 && !/\n[ \t]/.test(text);

function inReadingOrder({ id, kind, tool, agent, reason, ...conditions }: Control): object {
  return { id, kind, tool, agent, ...conditions, reason };
}
