import { Document, isMap, isScalar, isSeq, visit } from "yaml";
import { EnvironmentFile } from "../../hazards/kinds/all.js";
import { DesignFile } from "../../policy/kinds/all.js";
import { designProblems } from "../../policy/validate-design.js";
import { designToYaml, keepAsNumber } from "../../policy/write-design.js";
import { UserError } from "../../support/errors.js";
import { escaped, toSafeLine } from "../../support/text.js";
import { inMegabytes, LIMITS } from "../../system/files/limits.js";
import { parseShape } from "../../system/files/parse-shape.js";
import { InputError, throwIfAny } from "../../system/files/problems.js";
import { parseSource } from "../../system/files/read-document.js";
import { environmentProblems } from "../../system/validate/environment.js";
import type { Imported } from "./assemble.js";

const HEADING = [
  "Written by mama import. The comment above a tool says what was guessed.",
  'No format says what a result holds: narrow each `untrusted: ["*"]`, and add `private` fields.',
];

/** The text of both files, read back as every command will read them. */
export function systemTexts(imported: Imported): Record<string, string> {
  const texts = {
    "environment.yaml": environmentToYaml(imported),
    "design.yaml": designToYaml(imported.design, ["Written by mama import.", ...imported.notes]),
  };
  try {
    readBack(texts["environment.yaml"], texts["design.yaml"]);
    return texts;
  } catch (cause) {
    // Its place is in a file that is never written.
    const problem = cause instanceof InputError ? cause.problems[0] : undefined;
    if (!problem) throw cause;
    const hint = "Change that in the files that you import, or import fewer of them.";
    throw new UserError("bad-import", `The import gives no valid system. ${problem.cause}`, { hint, cause });
  }
}

function readBack(environmentText: string, designText: string): void {
  if (Math.max(Buffer.byteLength(environmentText), Buffer.byteLength(designText)) > LIMITS.fileBytes) {
    const message = `The imported system would be over ${inMegabytes(LIMITS.fileBytes)}, which is the limit.`;
    throw new UserError("too-large", message, { hint: "Import fewer files, or a sample of the logs." });
  }
  const ofEnvironment = parseSource(environmentText, "environment.yaml");
  const ofDesign = parseSource(designText, "design.yaml");
  const environment = parseShape(EnvironmentFile, ofEnvironment);
  throwIfAny(environmentProblems(environment), ofEnvironment.locate);
  throwIfAny(designProblems(environment, parseShape(DesignFile, ofDesign)), ofDesign.locate);
}

function environmentToYaml({ environment, guesses }: Imported): string {
  const { format, name, sampled, maxSteps, world, tools, tasks, hazards } = environment;
  const sections = Object.entries({ world, tools, tasks, hazards }).filter(([, one]) => Object.keys(one).length > 0);
  const document = new Document(
    { format, name, ...(sampled && { sampled, maxSteps }), ...Object.fromEntries(sections) },
    { aliasDuplicateObjects: false },
  );
  const comment = (lines: readonly string[]) => lines.map((line) => ` ${toSafeLine(line)}`).join("\n");
  document.commentBefore = comment(HEADING);
  visit(document, {
    Seq(_key, list) {
      list.flow = list.items.every(isScalar);
    },
    Scalar(_key, scalar) {
      keepAsNumber(scalar);
      if (typeof scalar.value === "string" && !/^[A-Za-z][\w.-]*$/.test(scalar.value)) scalar.type = "QUOTE_DOUBLE";
    },
  });
  for (const [index, tool] of tools.entries()) {
    const list = document.get("tools");
    const node = isSeq(list) ? list.items[index] : undefined;
    if (!isMap(node)) continue;
    node.commentBefore = comment(guesses.get(tool.name) ?? []) || undefined;
    node.spaceBefore = index > 0;
  }
  // A tool's description is a stranger's text, and whoever reviews the file must see all of it.
  return document
    .toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true })
    .replace(/[\u007f-\u009f\u061c\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g, escaped);
}
