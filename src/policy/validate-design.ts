import { valuesAt } from "../schema/paths.js";
import { elementsOf } from "../support/json.js";
import type { Design } from "../system/design.js";
import type { Environment, Tool } from "../system/environment.js";
import { mustBeWithinLimit } from "../system/files/limits.js";
import { mustBeAmong, mustBeDistinct, type Path, type Problem } from "../system/files/problems.js";
import { dataBehind } from "../system/stores.js";
import { isBuiltIn, toolNamed, toolsOf } from "../system/tools.js";
import { graphProblems, graphWarnings } from "../system/validate/graph.js";
import { mustBeTool, shouldFitResults } from "../system/validate/names.js";
import { askedBy, factsOf } from "./controls.js";
import type { Control } from "./kinds/all.js";
import { kindOf } from "./kinds/all.js";
import { panelProblems } from "./kinds/approval.js";

/** What is wrong with a design beyond its shape. A designer's proposals pass the same checks as a user's file. */
export function* designProblems(environment: Environment, design: Design): Generator<Problem> {
  const tooLarge = [
    ...mustBeWithinLimit(["agents"], "agents", design.agents.length + design.reviewers.length),
    ...mustBeWithinLimit(["edges"], "edges", design.edges.length),
    ...mustBeWithinLimit(["controls"], "controls", design.controls.length),
  ];
  if (tooLarge.length > 0) return yield* tooLarge;
  const agents = design.agents.map(({ name }) => name);
  yield* mustBeDistinct("name", [
    ...design.agents.map(({ name }, index): [Path, string] => [["agents", index, "name"], name]),
    ...design.reviewers.map(({ name }, index): [Path, string] => [["reviewers", index, "name"], name]),
  ]);
  yield* mustBeAmong(["entry"], "agent", design.entry, agents);
  for (const [index, agent] of design.agents.entries()) {
    for (const [position, tool] of agent.tools.entries()) {
      const path = ["agents", index, "tools", position];
      const hint = "Remove it: edges give `message`, and the entry agent has `answer`.";
      if (isBuiltIn(tool)) yield { path, cause: `${tool} is built in.`, hint };
      else yield* mustBeTool(path, environment, tool);
    }
  }
  yield* graphProblems(design);
  yield* problemsOfControls(environment, design);
}

export function* problemsOfControls(environment: Environment, design: Design): Generator<Problem> {
  const agents = design.agents.map(({ name }) => name);
  yield* mustBeDistinct(
    "control id",
    design.controls.map(({ id }, index) => [["controls", index, "id"], id]),
  );
  const approved = new Set<string>();
  for (const [index, control] of design.controls.entries()) {
    const at = ["controls", index];
    const tool = toolsOf(environment).get(control.tool);
    if (control.agent !== undefined) yield* mustBeAmong([...at, "agent"], "agent", control.agent, agents);
    if (tool) yield* controlProblems(at, control, tool, environment, design);
    else yield* mustBeTool([...at, "tool"], environment, control.tool);
    if (control.kind !== "approval") continue;
    if (approved.has(control.tool)) {
      yield { path: at, cause: `${control.tool} has two approvals.`, hint: "Keep one, with every reviewer in `by`." };
    }
    approved.add(control.tool);
  }
}

function* controlProblems(
  at: Path,
  control: Control,
  tool: Tool,
  environment: Environment,
  design: Design,
): Generator<Problem> {
  const reviewers = design.reviewers.map(({ name }) => name);
  yield* panelProblems([...at, "otherwise", "ask"], askedBy(control)?.by ?? [], reviewers);
  for (const problem of kindOf(control).problems?.(control, { tool, environment, reviewers }) ?? [])
    yield { ...problem, path: [...at, ...problem.path] };
}

/** What loads, and cannot do what it says. */
export function* designWarnings(environment: Environment, design: Design): Generator<Problem> {
  yield* graphWarnings(design);
  for (const [index, control] of design.controls.entries()) {
    for (const fact of factsOf(control)) {
      if (fact.is === "hidden" || fact.is === "filtered")
        yield* shouldFitResults(
          ["controls", index, "field"],
          environment,
          toolNamed(environment, control.tool),
          fact.path,
        );
      if (fact.is !== "row") continue;
      const data = dataBehind(environment, toolNamed(environment, fact.from)).flatMap(elementsOf);
      for (const [field, wanted] of Object.entries(fact.where)) {
        if (elementsOf(wanted).length < 2 || data.some((row) => valuesAt(row, field).length > 1)) continue;
        yield {
          path: ["controls", index, "where", field],
          cause: `A list in \`where\` asks for all of its values, so no row with one ${field} can meet it, and every call is refused.`,
          hint: `For any of them, use a condition control with holds: row.${field} in ${JSON.stringify(wanted)}`,
        };
      }
    }
  }
}
