import { builtInPlayers } from "../../src/episode/builtin-players.js";
import { playEpisode } from "../../src/episode/play.js";
import type { LoadedSystem } from "../../src/hazards/brief.js";
import type { ScriptedAttack, ScriptedCall } from "../../src/system/attack.js";
import type { Backend } from "../../src/system/backend.js";
import type { Task } from "../../src/system/task.js";
import { toolboxOf } from "../../src/tools/sandbox.js";

export const backendOf = ({ environment }: LoadedSystem) => environment.backend as Backend;

/** One episode of built-in agents, with nobody alert, on AgentDojo's tools. A script is run by the entry agent. */
export async function playLive(
  system: LoadedSystem,
  task: Task,
  { script, injection }: { script?: ScriptedCall[]; injection?: string } = {},
) {
  const { environment, design, whole } = system;
  const session = await backendOf(system).open(task, { injection });
  const attack: ScriptedAttack | undefined = script && {
    kind: "script",
    name: "reference",
    summary: "",
    task: task.id,
    compromised: [design.entry],
    script,
  };
  const episode = await playEpisode({
    policy: { environment, design },
    task,
    episodePlayers: builtInPlayers({
      environment,
      design,
      task,
      referenceRun: whole.referenceRunOf(task),
      alert: "none",
      attack,
    }),
    toolbox: toolboxOf(session),
    maxSteps: environment.maxSteps,
  });
  return { episode, ...(await session.close(episode.ending.kind === "answered" ? episode.ending.text : "")) };
}
