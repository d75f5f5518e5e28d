import type { Control } from "../../policy/kinds/all.js";
import { DesignFile } from "../../policy/kinds/all.js";
import { designProblems } from "../../policy/validate-design.js";
import { groupBy, unique } from "../../support/collections.js";
import type { Design } from "../../system/design.js";
import type { Environment } from "../../system/environment.js";
import { REQUEST } from "../../system/fields.js";
import { parseShape } from "../../system/files/parse-shape.js";
import { type Locate, type Problem, throwIfAny } from "../../system/files/problems.js";
import { readDocument } from "../../system/files/read-document.js";
import { toolsOf } from "../../system/tools.js";
import { withRenamedArgs } from "./renamed-args.js";

type OldDesign = {
  design: Design;
  /** The tools whose controls named a source or an argument that is gone. */
  restated: string[];
};

/**
 * Reads a design that was written for an earlier environment. What it says of tools that are gone is left out. A source
 * that is gone is taken to have been trusted: to drop its control would hide the loss of what that control blocked.
 */
export function readOldDesign(file: string, environment: Environment): OldDesign {
  const source = readDocument(file);
  const written = parseShape(DesignFile, source);
  const byTool = groupBy(written.controls, ({ tool }) => tool);
  const restated: string[] = [];
  const current = written.controls.flatMap((control, index) => {
    const tool = toolsOf(environment).get(control.tool);
    const heirs = tool ? withRenamedArgs(control, tool, byTool.get(tool.name) ?? []) : [control];
    if (heirs[0] !== control) restated.push(control.tool);
    return heirs.map((heir) => ({ heir, index }));
  });
  const old = { ...written, controls: current.map(({ heir }) => heir) };
  const locate: Locate = (path) =>
    source.locate(
      path[0] === "controls" && path.length > 1 ? path.with(1, current[Number(path[1])]?.index ?? 0) : path,
    );
  const exists = (tool: string) => toolsOf(environment).has(tool);
  const agents = old.agents.map((agent) => ({ ...agent, tools: agent.tools.filter(exists) }));
  const problems = [...designProblems(environment, old)];
  const isAboutGone = ({ path: [section, index, key, position] }: Problem) =>
    section === "controls"
      ? !exists(old.controls[Number(index)]?.tool ?? "") || key === "from" || key === "after"
      : section === "agents" && position !== undefined;
  throwIfAny(
    problems.filter((problem) => !isAboutGone(problem)),
    locate,
  );

  const controls = old.controls.flatMap((control, index) => {
    if (!exists(control.tool)) return [];
    const its = problems.filter(({ path }) => path[0] === "controls" && path[1] === index);
    if (its.length === 0) return [control];
    restated.push(control.tool);
    return withoutGoneSources(control, its);
  });
  const design = { ...old, agents, controls };
  // A row control whose source is gone has not had the types of its arguments checked yet.
  throwIfAny(designProblems(environment, design), () => source.locate(["controls"]));
  return { design, restated: unique(restated) };
}

/** An `order` or a `flow` on a tool that is gone blocks nothing that is left. */
function withoutGoneSources(control: Control, problems: readonly Problem[]): Control[] {
  if (control.kind === "argument") {
    const isGone = (index: number) => problems.some(({ path }) => path[3] === index);
    return [{ ...control, from: control.from?.map((source, index) => (isGone(index) ? REQUEST : source)) }];
  }
  const { tool, agent } = control;
  const matched = control.kind === "row" ? Object.keys(control.match ?? {}) : [];
  return matched.map((arg) => ({ kind: "argument", tool, agent, arg, from: [REQUEST] }));
}
