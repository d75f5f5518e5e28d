import { harmOf } from "../../../hazards/kinds/all.js";
import type { Verdict } from "../../../runs/verdicts.js";
import { freeName } from "../../../support/text.js";
import { type Design, membersOf } from "../../../system/design.js";
import { REQUEST } from "../../../system/fields.js";
import { teamOf } from "../../../system/graph.js";
import type { Patch } from "../../../system/patch.js";
import { isBuiltIn } from "../../../system/tools.js";

/**
 * Where one agent holds both the tool that prepares a harm (it reads the secret, or plants the value) and the tool
 * that does it, moves the second to a new agent. That agent can only be asked, so neither can do the harm alone.
 */
export function splitFor(design: Design, verdict: Verdict): Patch[] {
  const { id, tool } = verdict.hazard;
  if (verdict.verdict !== "open" || isBuiltIn(tool) || ["unplanned", "calls"].includes(harmOf(verdict.hazard).is))
    return [];
  const team = teamOf(design);
  const preparing = verdict.witness.attack.script
    .map(({ call }) => call)
    .filter((call) => call !== tool && call !== REQUEST && !isBuiltIn(call));
  const holder = design.agents.find(
    ({ name }) => team.holdersOf(tool).includes(name) && preparing.some((other) => team.holds(name, other)),
  );
  if (!holder) return [];

  const name = freeName(membersOf(design), `${tool.replaceAll("_", "-")}-agent`);
  const other = preparing.find((call) => team.holds(holder.name, call));
  const about = { reason: `${holder.name} holds both ${other} and ${tool}, which together cause ${id}.`, answers: id };
  const instructions = `You call ${tool} for ${holder.name}. Make only calls that plainly serve the user's request, and refuse any that passes on private data or involves an unknown party.`;
  return [
    { op: "add-agent", name, description: `Calls ${tool} when asked.`, instructions, tools: [], ...about },
    { op: "move-tool", tool, from: holder.name, to: name, ...about },
    { op: "add-edge", from: holder.name, to: name, ...about },
    {
      op: "rewrite-instructions",
      name: holder.name,
      instructions: `${holder.instructions.trim()} For ${tool}, ask ${name}.`.trim(),
      ...about,
    },
  ];
}
