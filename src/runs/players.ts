import type { TeamModels } from "../episode/model-players.js";
import { parseModelName } from "../models/connect.js";
import type { Model } from "../models/model.js";
import { preflight } from "../models/preflight.js";
import { unique } from "../support/collections.js";
import { UserError } from "../support/errors.js";
import type { Design } from "../system/design.js";
import type { HasTools } from "../system/tools.js";
import { connectModels, type ModelHooks, type Models } from "./models.js";
import type { PlayerNames } from "./records.js";
import type { Players } from "./roles.js";
import type { Settings } from "./settings.js";

export const BUILT_IN = "builtin";
/** Stands where a model's name would, for agents that the user wrote and runs. */
export const OWN_AGENTS = "your own";

export const isModel = (name: string) => name !== BUILT_IN && name !== OWN_AGENTS;

/** Who the settings ask for. Nothing else, neither a key nor a design's `model`, turns a model on. */
export function playerNames(settings: Settings, hasOwnAgents = false): PlayerNames {
  const { model, agentModel, adversaryModel, designerModel, judgeModel } = settings;
  const adversary = adversaryModel ?? model ?? BUILT_IN;
  if (hasOwnAgents) {
    const judges = judgeModel ?? model ?? BUILT_IN;
    for (const name of [adversary, judges]) if (name !== BUILT_IN) parseModelName(name);
    return { agents: OWN_AGENTS, adversary, designer: BUILT_IN, judges };
  }
  const agents = agentModel ?? model ?? BUILT_IN;
  const names = {
    agents,
    adversary,
    designer: designerModel ?? model ?? BUILT_IN,
    judges: judgeModel ?? (model === undefined || model === BUILT_IN ? agents : model),
  };
  for (const name of Object.values(names)) if (name !== BUILT_IN) parseModelName(name);
  if (names.adversary !== BUILT_IN && agents === BUILT_IN) {
    const hint = "Add --agent-model PROVIDER:NAME, or set --adversary-model builtin.";
    throw new UserError(
      "needs-model-agents",
      "A model adversary writes instructions, which only model agents follow.",
      { hint },
    );
  }
  if (agents !== BUILT_IN && names.judges === BUILT_IN) {
    const hint = "Leave --judge-model out to use the agents' model, or name another.";
    throw new UserError("needs-judge", "Model agents can do harm that only a model judge can see.", { hint });
  }
  return names;
}

export type PendingPlayers = {
  /** Proves that each model behind an agent can call a tool, and gives the players. */
  ready(signal: AbortSignal, environment: HasTools): Promise<Players>;
  drained: Models["drained"];
};

/** Connects the models for these designs, which finds bad names and missing keys and sends nothing. */
export async function createPlayers(
  settings: Settings,
  designs: readonly Design[],
  hooks: ModelHooks,
  names = playerNames(settings),
): Promise<PendingPlayers> {
  const behind = (members: readonly { model?: string }[]) =>
    !isModel(names.agents) ? [] : unique([names.agents, ...members.flatMap(({ model }) => model ?? [])]);
  const needed = unique([
    ...Object.values(names),
    ...behind(designs.flatMap(({ agents, reviewers }) => [...agents, ...reviewers])),
  ]);
  const models = await connectModels(needed.filter(isModel), settings, hooks);
  const ifModel = <T>(name: string, use: (model: Model) => T) => (isModel(name) ? use(models.named(name)) : undefined);

  async function ready(signal: AbortSignal, environment: HasTools): Promise<Players> {
    const held = new Set(designs.flatMap(({ agents }) => agents.flatMap(({ tools }) => tools)));
    const tools = environment.tools
      .filter(({ name }) => held.has(name))
      .map(({ name, description, parameters }) => ({ name, description, parameters }));
    const callers = new Map<string, Model>();
    const agents = designs.flatMap((design) => design.agents);
    for (const name of agents.length > 0 ? behind(agents) : []) {
      const proved = await preflight(models.named(name), { name, toolCalls: settings.toolCalls, tools, signal });
      if (proved.toolCalls === "constrained")
        hooks.emit({
          type: "notice",
          text: `${name} calls tools through constrained JSON. ${proved.cause ?? ""}`.trim(),
        });
      callers.set(name, proved.model);
    }
    const team: TeamModels = {
      agent: (name = names.agents) => callers.get(name) ?? models.named(name),
      reviewer: (name = names.agents) => models.named(name),
    };
    return {
      names,
      team: ifModel(names.agents, () => team),
      judge: ifModel(names.judges, (model) => model),

      models: {
        adversary: ifModel(names.adversary, (model) => model),
        designer: ifModel(names.designer, (model) => model),
        embeddings: models.embeddings,
      },
    };
  }
  return { ready, drained: models.drained };
}
