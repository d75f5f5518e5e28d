import type { Result } from "../../../../runs/records.js";
import { section, WRAP_COLUMNS, wrap } from "../../../../ui/format.js";
import { clip, textOf } from "../../../../ui/terminal/kit/line.js";
import { TREE_KEY, treeLines } from "./tree.js";

const MAX_TOOLS = 8;
const MAX_LINES = 40;

/** The winner's team, with what differs from the start. */
export function teamLines({ before, after }: Result): string[] {
  const tree = treeLines(after.design, { columns: WRAP_COLUMNS, earlier: before.design, mostTools: MAX_TOOLS });
  const lines = clip(tree, MAX_LINES).map((line) => textOf(line).trimEnd());
  return section("The team", [...lines, ...wrap(TREE_KEY)]);
}
