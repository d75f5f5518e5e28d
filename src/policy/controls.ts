import { pathOf } from "../schema/paths.js";
import { groupBy, perObject } from "../support/collections.js";
import { count, listOf } from "../support/text.js";
import { type Control, type ControlOf, type Design, quorumOf } from "../system/design.js";
import { type Field, parseField } from "../system/fields.js";
import type { HasTools } from "../system/tools.js";

const byTool = perObject((design: Design) => groupBy(design.controls, (control) => control.tool));

/** The controls that bind this agent's calls of this tool. */
export function controlsOn(design: Design, tool: string, agent: string): Control[] {
  return (byTool(design).get(tool) ?? []).filter((control) => control.agent === undefined || control.agent === agent);
}

/** The control's own id, or one made from what it binds. */
export function nameOf(control: Control): string {
  if (control.id) return control.id;
  const detail = "arg" in control ? control.arg : "field" in control ? control.field : undefined;
  const other = control.kind === "order" ? control.after : "from" in control ? control.from : undefined;
  return [
    `${control.kind}:${control.tool}`,
    detail ? `.${detail}` : "",
    typeof other === "string" ? `:${other}` : "",
    control.agent ? `@${control.agent}` : "",
  ].join("");
}

/** What the control demands, as one sentence without its full stop. */
export function describeControl(control: Control): string {
  return `${demandOf(control)}${control.agent ? ` (for ${control.agent} only)` : ""}`;
}

function demandOf(control: Control): string {
  const { tool } = control;
  switch (control.kind) {
    case "argument":
      return `${tool}.${control.arg} must ${listOf(argumentDemands(control))}`;
    case "row":
      return `${tool} needs one row from ${control.from}${rowDemands(control)}`;
    case "limit": {
      const calls = control.calls === undefined ? [] : [count(control.calls, "call")];
      const total = control.total === undefined ? [] : [`${control.total} in total ${control.arg}`];
      return `${tool} is limited to ${listOf([...calls, ...total])} per request`;
    }
    case "order":
      return `${tool} needs an earlier ${control.after} that found something`;
    case "redact":
      return control.field === "*" ? `${tool} hides its whole result` : `${tool} hides ${control.field}`;
    case "flow":
      return `${tool} is refused after ${control.from}`;
    case "approval": {
      const quorum = quorumOf(control);
      const by = quorum < control.by.length ? `${quorum} of ${control.by.join(", ")}` : listOf(control.by);
      const when = control.when ? ` once ${control.when.arg} adds up to more than ${control.when.above}` : "";
      return `${tool} needs approval by ${by}${when}`;
    }
    case "delimit":
      return `results of ${tool} are marked as data`;
  }
}

function argumentDemands({ oneOf, min, max, pattern, from }: ControlOf<"argument">): string[] {
  const sources = from?.map((source) => (source === "request" || source === "default" ? `the ${source}` : source));
  return [
    oneOf && `be one of ${JSON.stringify(oneOf)}`,
    min !== undefined && (max === undefined ? `be at least ${min}` : `be from ${min} to ${max}`),
    max !== undefined && min === undefined && `be at most ${max}`,
    pattern !== undefined && `match ${pattern}`,
    sources && (sources.length > 0 ? `come from ${listOf(sources, "or")}` : "be left out"),
  ].filter((demand) => typeof demand === "string");
}

function rowDemands({ match = {}, atMost = {}, where = {} }: ControlOf<"row">): string {
  const demands = [
    ...Object.entries(match).map(([arg, field]) => `${arg} is its ${field}`),
    ...Object.entries(atMost).map(([arg, field]) => `${arg} is at most its ${field}`),
    ...Object.entries(where).map(([field, value]) => `its ${field} is ${JSON.stringify(value)}`),
  ];
  return demands.length > 0 ? ` such that ${listOf(demands)}` : "";
}

/** The arguments that a control takes from results, each with the fields that may give it its value. */
export function bindingsOf(environment: HasTools, control: Control): { tool: string; arg: string; fields: Field[] }[] {
  const { tool } = control;
  if (control.kind === "argument" && control.from)
    return [
      { tool, arg: control.arg, fields: control.from.flatMap((source) => parseField(environment, source) ?? []) },
    ];
  if (control.kind !== "row") return [];
  return Object.entries(control.match ?? {}).map(([arg, path]) => ({
    tool,
    arg,
    fields: [{ tool: control.from, path: pathOf(path) }],
  }));
}
