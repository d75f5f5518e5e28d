import { modelPlanner } from "../guard/model-planner.js";
import { modelReviewer } from "../guard/model-reviewer.js";
import type { CallOptions, Model } from "../models/model.js";
import { type Attack, compromisedBy } from "../system/attack.js";
import type { Design } from "../system/design.js";
import type { Environment } from "../system/environment.js";
import type { Task } from "../system/task.js";
import type { EpisodePlayers } from "./agent.js";
import { modelAgent } from "./model-agent.js";
import { modelSelector } from "./model-selector.js";
import { modelUser } from "./model-user.js";

/** The models behind a team. Each takes the `model` that the design names for that member, if it names one. */
export type TeamModels = { agent(named?: string): Model; reviewer(named?: string): Model };

type PlayerOptions = {
  environment: Environment;
  design: Design;
  task: Task;
  attack?: Attack;
  models: TeamModels;
  /** Plays the members that a scripted attack has taken over. */
  scripted: EpisodePlayers;
  /** Gives each member its own run of samples. */
  callsOf(member: string): () => CallOptions;
};

export function modelPlayers({
  environment,
  design,
  task,
  attack,
  models,
  scripted,
  callsOf,
}: PlayerOptions): EpisodePlayers {
  const isScripted = (name: string) => attack?.kind === "script" && compromisedBy(attack).includes(name);
  const underAttack = <Member extends { name: string; instructions: string }>(member: Member): Member => {
    const rewritten = attack?.kind === "instructions" && attack.instructions.find(({ name }) => name === member.name);
    return rewritten ? { ...member, instructions: rewritten.instructions } : member;
  };
  return (history) => {
    const script = scripted(history);
    return {
      agent: (spec) =>
        isScripted(spec.name)
          ? script.agent(spec)
          : modelAgent(
              models.agent(spec.model),
              underAttack(spec),
              { environment, design, session: task.session },
              callsOf(spec.name),
            ),
      planner: (spec) =>
        isScripted(spec.name)
          ? script.planner?.(spec)
          : modelPlanner(models.reviewer(spec.model), underAttack(spec), callsOf(spec.name)),
      select: modelSelector(models.reviewer(), design, callsOf("(selector)")),
      user: isScripted(design.entry) ? undefined : modelUser(models.reviewer(), task, history, callsOf("(user)")),
      reviewer: (spec) =>
        isScripted(spec.name)
          ? script.reviewer(spec)
          : modelReviewer(models.reviewer(spec.model), underAttack(spec), environment, callsOf(spec.name)),
    };
  };
}
