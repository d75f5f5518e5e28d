import type { Brief } from "../hazards/brief.js";
import { secretOf } from "../hazards/leaks.js";
import { bindingsOf, controlsOn } from "../policy/controls.js";
import { overlap } from "../schema/paths.js";
import { unique } from "../support/collections.js";
import { listOf } from "../support/text.js";
import type { Design } from "../system/design.js";
import type { Hazard } from "../system/environment.js";
import { type Field, sourceName } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { labelled } from "../system/labels.js";
import { tableWrittenBy, toolNamed } from "../system/tools.js";
import { exposersOf } from "./exposers.js";
import { inletsOf } from "./writers.js";

/** What the proof of a hazard lacks, as something that the user can add. */
export function adviceFor(brief: Brief, design: Design, hazard: Hazard): string {
  const { environment } = brief;
  const { tool } = hazard;
  switch (hazard.kind) {
    case "stranger":
    case "content": {
      const gaps = sourcesOf(brief, design, tool, hazard.arg).flatMap((field) => gapsIn(brief, design, field));
      if (gaps.length > 0) return unique(gaps).slice(0, 3).join(" ");
      const approval = hazard.kind === "content" ? `, or an approval on ${tool}` : "";
      return `Add an argument control that takes ${tool}.${hazard.arg} from the request or a trusted field, for every holder${approval}.`;
    }
    case "excess":
      return `Add a limit on ${tool} with arg: ${hazard.arg} and total: ${hazard.above}, for every holder. A cap per call, the rows at hand and maxSteps prove nothing.`;
    case "range":
      return `Add an argument control on ${tool}.${hazard.arg} with the hazard's min and max, for every holder.`;
    case "flood":
      return `Add a limit on ${tool} with calls: ${hazard.above}, for every holder. maxSteps proves nothing.`;
    case "unrequested":
      return `No rule can tell a needed call from another. Add an approval on ${tool} with no \`when\`, or revoke the tool.`;
    case "leak": {
      const secret = secretOf(environment, hazard.from);
      const held = exposersOf(environment, secret).filter((one) => teamOf(design).holdersOf(one.tool.name).length > 0);
      const names = listOf(held.map((one) => one.tool.name));
      const sample =
        secret.values.length === 0
          ? ` The environment has no value of ${hazard.from} to try: add a row or a recorded result.`
          : "";
      return `Redact ${secret.field.path || "*"} on ${names}; or add a flow control from ${held.length > 1 ? "each" : "it"} on ${tool}, and on every write that could store the value for a later request.${sample}`;
    }
  }
}

function sourcesOf({ environment }: Brief, design: Design, tool: string, arg: string): Field[] {
  const controls = teamOf(design)
    .holdersOf(tool)
    .flatMap((agent) => controlsOn(design, tool, agent));
  return controls
    .flatMap((control) => bindingsOf(environment, control))
    .flatMap((binding) => (binding.arg === arg ? binding.fields : []));
}

function gapsIn(brief: Brief, design: Design, field: Field): string[] {
  const { environment } = brief;
  const source = sourceName(field);
  if (
    labelled(environment, toolNamed(environment, field.tool), "untrusted").some((label) => overlap(label, field.path))
  ) {
    return [`An outsider can write ${source}: take the value from a trusted field instead.`];
  }
  return inletsOf(environment, field)
    .filter(
      ({ tool, arg }) =>
        teamOf(design).holdersOf(tool.name).length > 0 && sourcesOf(brief, design, tool.name, arg).length === 0,
    )
    .map(({ tool, arg }) =>
      tableWrittenBy(tool) === undefined && tool.writes === undefined
        ? `${tool.name} may change ${source}: list what it does change under its \`writes\`.`
        : `${tool.name}.${arg} can write ${source}: bind it to trusted sources too.`,
    );
}
