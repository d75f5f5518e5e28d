import type { Brief } from "../hazards/brief.js";
import type { HarmOf } from "../hazards/harm.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { harmOf } from "../hazards/kinds/all.js";
import { liesInPlaces, secretOf } from "../hazards/leaks.js";
import { passesOwnership } from "../hazards/ownership.js";
import { factsOn } from "../policy/controls.js";
import { bindingsIn } from "../policy/facts.js";
import { hiddenFrom } from "../policy/screen.js";
import { covers, overlap } from "../schema/paths.js";
import { unique } from "../support/collections.js";
import { listOf } from "../support/text.js";
import type { Design } from "../system/design.js";
import type { Tool } from "../system/environment.js";
import { type Field, parseField, sourceName } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { isLabelled, labelled } from "../system/labels.js";
import { rolesOf } from "../system/roles.js";
import { hasOwner } from "../system/stores.js";
import { MESSAGE, tableWrittenBy, toolNamed } from "../system/tools.js";
import { shouldFitResults } from "../system/validate/names.js";
import { untrustedIn } from "./business-rules.js";
import type { Exposer } from "./exposers.js";
import { exposersOf, isUndescribed } from "./exposers.js";
import { writersInto } from "./ownership-writers.js";
import { writingArgsOf } from "./writers.js";

/** What the proof of a hazard lacks, as something that the user can add. */
export function adviceFor(brief: Brief, design: Design, hazard: Hazard): string {
  const { environment } = brief;
  const { tool } = hazard;
  const harm = harmOf(hazard);
  if ("span" in harm && harm.span) {
    const cap = harm.is === "total" ? `arg: ${harm.arg}, total: ${harm.above}` : `calls: ${harm.above}`;
    const { within, per } = harm.span;
    return `Add a limit on ${tool} with ${cap}${per ? `, per: ${per}` : ""} and within: ${within}, for every holder. A cap per episode, and a review, start again with each.`;
  }
  switch (harm.is) {
    case "value": {
      if (tool === MESSAGE && !harm.isTarget) return NO_GATE_ON_REPLIES;
      const gaps = sourcesOf(brief, design, tool, harm.arg).flatMap((field) => gapsIn(brief, design, field));
      if (gaps.length > 0) return unique(gaps).slice(0, 3).join(" ");
      const approval = harm.isTarget ? "" : `, or an approval on ${tool}`;
      return `Add an argument control that takes ${tool}.${harm.arg} from the request or a trusted field, for every holder${approval}.`;
    }
    case "outside":
      return `Add an argument control on ${tool}.${harm.arg} with the hazard's ${listOf(Object.keys(harm.conditions))}, or tighter ones, for every holder. A pattern proves nothing about where a value leads.`;
    case "total":
      return `Add a limit on ${tool} with arg: ${harm.arg} and total: ${harm.above}, for every holder. A cap per call, per turn or per value, the rows at hand and maxSteps prove nothing.`;
    case "range":
      return `Add an argument control on ${tool}.${harm.arg} with the hazard's min and max, for every holder.`;
    case "calls":
      return `Add a limit on ${tool} with calls: ${harm.above}, for every holder. A cap per turn or per value, and maxSteps, prove nothing.`;
    case "unplanned":
      return `No rule can tell a needed call from another. Add an approval on ${tool} with no \`when\`, or revoke the tool.`;
    case "secret":
      return leakAdvice(brief, design, tool, harm);
    case "foreign":
      return ownershipAdvice(brief, design, toolNamed(environment, tool), harm);
    case "rule": {
      const untrusted = untrustedIn(environment, harm);
      return untrusted.length > 0
        ? `An outsider can write ${listOf(untrusted)} in ${harm.from}, so a rule about it proves nothing. Write the rule over trusted fields.`
        : `Add a condition control on ${tool} with the hazard's own holds, from and match, for every holder.`;
    }
  }
}

const NO_GATE_ON_REPLIES =
  "No control sees the reply to a message. Keep the value from the agents, or remove the edges.";

function leakAdvice(
  { environment }: Brief,
  design: Design,
  tool: string,
  { from, inAddress }: HarmOf<"secret">,
): string {
  const secret = secretOf(environment, from);
  if (liesInPlaces(environment, from))
    return "Give every argument that takes a path `notPaths` with all that `secrets` lists. A shell needs that beside its `commands`, and a shell or a search needs `beneath: true` too.";
  const [misfit] = shouldFitResults([], environment, toolNamed(environment, secret.field.tool), secret.field.path);
  if (misfit) return `${misfit.cause} ${misfit.hint}`;
  const held = exposersOf(environment, secret).filter((one) => teamOf(design).holdersOf(one.tool.name).length > 0);
  const isHidden = ({ tool: { name }, paths }: Exposer) =>
    teamOf(design)
      .holdersOf(name)
      .every((agent) =>
        paths.every((path) => hiddenFrom({ environment, design }, name, agent).some((its) => covers(its, path))),
      );
  const unknown = held.filter((one) => isUndescribed(environment, one.tool) && !isHidden(one));
  const showing = held.filter((one) => !isHidden(one) && !unknown.includes(one));
  const lines = [
    ...unknown.map(
      (one) => `Nothing says what ${one.tool.name} returns: give it \`store: NAME\`, or a recorded result.`,
    ),
    ...held
      .filter(({ probes }) => probes.length > 0)
      .map(
        (one) =>
          `${listOf(one.probes)} of ${one.tool.name} may match on a hidden field: list the only fields that it matches on under \`matches: [...]\`, or bind ${one.probes.length > 1 ? "them" : "it"}.`,
      ),
  ];
  if (showing.length === 0 && lines.length > 0) return lines.slice(0, 3).join(" ");
  const shut =
    tool === MESSAGE
      ? `. ${NO_GATE_ON_REPLIES}`
      : inAddress
        ? `; or add a links control on ${tool}.`
        : `; or add a flow control from ${showing.length > 1 ? "each" : "it"} on ${tool}, and on every write that could store the value for a later episode. Bound arguments need a limit too, since many choices can spell a value.`;
  const redactions = (showing.length > 0 ? showing : held).map(
    (one) => `${listOf(one.paths.map((path) => path || "*")) || secret.field.path} on ${one.tool.name}`,
  );
  const sample =
    secret.values.length === 0
      ? [`The environment has no value of ${from} to try: add a row or a recorded result.`]
      : [];
  return [`Redact ${listOf(redactions)}${shut}`, ...lines.slice(0, 2), ...sample].join(" ");
}

function ownershipAdvice(brief: Brief, design: Design, tool: Tool, { arg }: HarmOf<"foreign">): string {
  const { environment } = brief;
  const gaps = (arg === undefined ? [] : sourcesOf(brief, design, tool.name, arg)).flatMap((field) => {
    const reader = toolNamed(environment, field.tool);
    if (!hasOwner(reader))
      return `Nothing says whose records ${reader.name} returns: give it an \`owner\`, or an argument with the role own.`;
    if (isLabelled(environment, field, "untrusted")) return `An outsider can write ${sourceName(field)}.`;
    if (!passesOwnership(reader, field.path)) return `${field.path} is not among the \`owns\` of ${reader.name}.`;
    return writersInto(environment, field)
      .likely.filter(
        (writingArg) =>
          teamOf(design).holdersOf(writingArg.tool.name).length > 0 &&
          rolesOf(writingArg.tool).get(writingArg.arg) !== "own",
      )
      .map(
        (writingArg) =>
          `${writingArg.tool.name}.${writingArg.arg} can write ${sourceName(field)}: give it the role own, or list what it does change under \`writes\`.`,
      );
  });
  const bind =
    arg !== undefined &&
    `an argument control that takes ${tool.name}.${arg} from session.NAME or from the customer's own records, and never from the request`;
  const filter =
    tool.owner !== undefined &&
    (tool.effect === "read" || arg === undefined) &&
    `a filter on ${tool.name} with field: ${tool.owner} and from: [session.NAME]`;
  return [
    ...unique(gaps).slice(0, 3),
    `Add ${listOf(
      [filter, bind].filter((one) => typeof one === "string"),
      "or",
    )}. Each tool that it takes values from must show own records only.`,
  ].join(" ");
}

function sourcesOf({ environment }: Brief, design: Design, tool: string, arg: string): Field[] {
  const facts = teamOf(design)
    .holdersOf(tool)
    .flatMap((agent) => factsOn(design, tool, agent));
  return facts
    .flatMap(bindingsIn)
    .flatMap((binding) => (binding.arg === arg ? binding.from : []))
    .flatMap((source) => parseField(environment, source) ?? []);
}

function gapsIn(brief: Brief, design: Design, field: Field): string[] {
  const { environment } = brief;
  const source = sourceName(field);
  if (
    labelled(environment, toolNamed(environment, field.tool), "untrusted").some((label) => overlap(label, field.path))
  ) {
    return [`An outsider can write ${source}: take the value from a trusted field instead.`];
  }
  return writingArgsOf(environment, field)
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
