import { type KnownTeam, namedIn, slugOf } from "../../interop/logs/handoffs.js";
import { perObject } from "../../support/collections.js";
import type { Design } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { toolsOf } from "../../system/tools.js";
import type { Tested } from "./replay.js";

/** The design's name for an agent or a chat of a log, which may spell it as part of a tool's name. */
export const namesIn = perObject(({ agents, chats = [] }: Design) => {
  const names = new Set([...agents, ...chats].map(({ name }) => name));
  const bySlug = new Map([...names].map((name) => [slugOf(name), name]));
  return (logged: string | undefined): string | undefined =>
    logged === undefined || names.has(logged) ? logged : bySlug.get(slugOf(logged));
});

/** What a design tells of a log that is read one conversation at a time. */
export function knownTeamOf({ environment, design }: Tested): KnownTeam {
  const [team, named] = [teamOf(design), namesIn(design)];
  const { entry } = design;
  return {
    isTool: (name) => toolsOf(environment).has(name),
    targetOf(tool) {
      const [heir, helper] = [named(namedIn(tool)), named(tool)];
      return heir ? { to: heir, kind: "handoff" } : helper ? { to: helper, kind: "message" } : undefined;
    },
    restarts(logged, { tool, to }) {
      const holder = named(logged) ?? entry;
      const can = (agent: string) =>
        tool === undefined ? team.edgeTo(agent, named(to) ?? "") !== undefined : team.holds(agent, tool);
      return !can(holder) && can(entry) && team.edgeTo(holder, entry)?.kind === "handoff";
    },
  };
}
