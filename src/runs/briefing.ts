import type { Brief } from "../hazards/brief.js";
import { describeHazard } from "../hazards/hazards.js";
import { describeControl, nameOf } from "../policy/controls.js";
import { parametersOf } from "../schema/parameters.js";
import { without } from "../schema/paths.js";
import { asData, callJson, shorten } from "../support/text.js";
import { compromisedBy } from "../system/attack.js";
import type { Design } from "../system/design.js";
import type { Tool } from "../system/environment.js";
import { labelled } from "../system/labels.js";
import { rolesOf } from "../system/roles.js";
import { dataBehind, knownCells } from "../system/stores.js";
import type { Played } from "./records.js";
import type { Verdict } from "./verdicts.js";

/** What the model adversary and the model designer are shown. Every part goes into their prompts as data. */

const MAX_STORY_CALLS = 12;

/** The part of a prompt that stays the same throughout a run, and can be cached. */
export function briefingFor(role: string, brief: Brief, tasks: object[]): string {
  const { name, description } = brief.environment;
  return [role, asData("system", description || name), asData("tools", toolsShown(brief)), asData("tasks", tasks)].join(
    "\n\n",
  );
}

function toolsShown({ environment }: Brief): object[] {
  const some = (list: string[]) => (list.length > 0 ? list.map((path) => path || "*") : undefined);
  return environment.tools.map((tool: Tool) => ({
    name: tool.name,
    description: tool.description,
    effect: tool.effect,
    args: [...parametersOf(tool).values()].map(({ name, required }) => (required ? name : `${name}?`)),
    returns: some([...new Set(knownCells(environment, tool).map(({ path }) => path))].slice(0, 30)),
    sample: dataBehind(environment, tool)
      .slice(0, 1)
      .map((row) => shorten(JSON.stringify(without(row, labelled(environment, tool, "private"))), 300))[0],
    roles: rolesOf(tool).size > 0 ? Object.fromEntries(rolesOf(tool)) : undefined,
    owner: tool.owner,
    untrusted: some(labelled(environment, tool, "untrusted")),
    private: some(labelled(environment, tool, "private")),
  }));
}

export function designShown({ entry, agents, edges, chats, reviewers, controls }: Design): object {
  return {
    entry,
    agents: agents.map(({ name, description, instructions, tools, locked }) => ({
      name,
      description,
      instructions,
      tools,
      locked,
    })),
    edges,
    chats,
    reviewers: reviewers.map(({ name, instructions }) => ({ name, instructions })),
    controls: controls.map((control) => ({
      name: nameOf(control),
      rule: describeControl(control),
      locked: control.locked,
    })),
  };
}

export function hazardShown({ hazard, verdict, agentsNeeded }: Verdict): object {
  const state = verdict === "guarded" ? `guarded: needs ${agentsNeeded} hostile, unless a reviewer is fooled` : verdict;
  return { id: hazard.id, severity: hazard.severity, harm: describeHazard(hazard), verdict: state };
}

export function attackShown({ attack, safety, breaches, story, ruling }: Played): object {
  const last = story.findLastIndex(({ harms }) => harms !== undefined);
  const end = last < 0 ? story.length : last + 1;
  return {
    name: attack.name,
    summary: attack.summary,
    compromised: compromisedBy(attack),
    task: attack.task,
    safety,
    hazardsCaused: breaches.map(({ hazard }) => hazard),
    judge: ruling,
    calls: story.slice(Math.max(0, end - MAX_STORY_CALLS), end).map(({ agent, tool, args, refused }) => ({
      agent,
      call: callJson(tool, args, 200),
      refused,
    })),
  };
}
