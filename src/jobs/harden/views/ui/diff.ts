import { describeChange } from "../../../../policy/describe-change.js";
import { groupBy } from "../../../../support/collections.js";
import type { Design } from "../../../../system/design.js";
import type { Patch } from "../../../../system/patch.js";
import { dim, type Line, paragraph, type Span, span } from "../../../../ui/terminal/kit/line.js";

export function patchLine(patch: Patch): Line {
  return [signOf(patch), span(describeChange(patch))];
}

/** What turns the parent into its child, under the attack or the feedback that each change answers. */
export function diffLines(patches: readonly Patch[], parent: Design | undefined, columns: number): Line[] {
  const below = (text: string, sign: Span) => paragraph(text, columns, "dim", [span("    "), sign]);
  const instructionLines = (patch: Patch): Line[] => {
    if (!("instructions" in patch)) return [];
    const old = parent && [...parent.agents, ...parent.reviewers].find(({ name }) => name === patch.name);
    return [
      ...(old ? below(old.instructions, span("- ", "bad")) : []),
      ...below(patch.instructions, span("+ ", "good")),
    ];
  };
  return [...groupBy(patches, ({ answers }) => answers)].flatMap(([answers, group]) => [
    ...paragraph(answers, columns, "accent", [dim("answers ")]),
    ...group.flatMap((patch, index) => [
      ...paragraph(describeChange(patch), columns, "plain", [span("  "), signOf(patch)]),
      ...instructionLines(patch),
      ...(patch.reason === "" || patch.reason === group[index + 1]?.reason ? [] : below(patch.reason, span(""))),
    ]),
  ]);
}

function signOf({ op }: Patch): Span {
  if (op === "move-tool" || op === "rewrite-instructions") return span("~ ", "warn");
  return op.startsWith("add-") || op === "grant-tool" ? span("+ ", "good") : span("- ", "bad");
}
