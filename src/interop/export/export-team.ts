import { unique } from "../../support/collections.js";
import { listOf } from "../../support/text.js";
import { type Design, type Edge, edgesOf, writtenEdge } from "../../system/design.js";
import type { Environment } from "../../system/environment.js";
import { teamOf } from "../../system/graph.js";
import { isBuiltIn } from "../../system/tools.js";
import type { Exported, ExportFormat, SystemFiles } from "./format.js";

/** Proofs assume that an agent which no edge leads to never runs. A framework would run it, so it is left out. */
export function exportTeam(
  format: ExportFormat,
  environment: Environment,
  whole: Design,
  source?: SystemFiles,
): Exported {
  const cut = edgesOf(whole).flatMap((edge) => {
    const why = teamOf(whole).reachable.includes(edge.from) && format.widens?.(edge, whole);
    return why ? [{ edge, why }] : [];
  });
  const kept = edgesOf(whole).filter((edge) => !cut.some((one) => one.edge === edge));
  const design = cut.length > 0 ? { ...whole, edges: kept.map(writtenEdge) } : whole;
  const { reachable } = teamOf(design);
  const agents = design.agents
    .filter(({ name }) => reachable.includes(name))
    .sort((a, b) => Number(b.name === design.entry) - Number(a.name === design.entry))
    .map((agent) => ({ ...agent, tools: unique(agent.tools).filter((tool) => !isBuiltIn(tool)) }));
  const exported = format({ environment, design, agents, source });

  const absent = design.agents.map(({ name }) => name).filter((name) => !reachable.includes(name));
  const unreachable = absent.filter((name) => !teamOf(whole).reachable.includes(name));
  const cutOff = absent.filter((name) => !unreachable.includes(name));
  const leftOut = [
    ...cut.map(({ edge: { from, to }, why }) => `The edge from ${from} to ${to}: ${why}.`),
    ...(cutOff.length > 0
      ? [`${listOf(cutOff)}, to which only such edges lead. Tasks that need their tools fail.`]
      : []),
  ];
  const caveats = unreachable.length > 0 ? [`No edge leads to ${listOf(unreachable)}: not exported.`] : [];
  return { ...exported, leftOut, caveats: [...exported.caveats, ...caveats] };
}

/** For a format in which agents talk freely. */
export function asFreeText({ sends, returns }: Edge): string | undefined {
  return (sends ?? returns) && "it has a type, and here it would carry any text";
}
