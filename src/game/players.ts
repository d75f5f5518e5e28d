import type { TeamModels } from "../episode/model-cast.js";
import { connectModel, parseModelName } from "../models/connect.js";
import type { Model } from "../models/model.js";
import { preflight } from "../models/preflight.js";
import { unique } from "../support/collections.js";
import { UserError } from "../support/errors.js";
import type { Design } from "../system/design.js";
import { modelAdversary } from "./adversary/model.js";
import { builtInDesigner } from "./designer/builtin.js";
import { modelDesigner } from "./designer/model.js";
import type { Emit } from "./events.js";
import type { PlayerNames } from "./records.js";
import type { Players } from "./roles.js";
import type { Settings } from "./settings.js";

export const BUILT_IN = "builtin";

/** Who the settings ask for. Nothing else, neither a key nor a design's `model`, turns a model on. */
export function playerNames({ model, agentModel, adversaryModel, designerModel, judgeModel }: Settings): PlayerNames {
  const agents = agentModel ?? model ?? BUILT_IN;
  const names = {
    agents,
    adversary: adversaryModel ?? model ?? BUILT_IN,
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

/**
 * Connects the models, which finds bad names and missing keys and sends nothing. The function that it returns proves
 * that each model behind an agent can call a tool, and gives the players.
 */
export async function hirePlayers(
  settings: Settings,
  designs: readonly Design[],
  emit: Emit,
  signal: AbortSignal,
): Promise<() => Promise<Players>> {
  const names = playerNames(settings);
  const namedIn = (members: readonly { model?: string }[]) =>
    names.agents === BUILT_IN ? [] : unique([names.agents, ...members.flatMap(({ model }) => model ?? [])]);

  const models = new Map<string, Model>();
  for (const name of unique([
    ...Object.values(names),
    ...namedIn(designs.flatMap(({ agents, reviewers }) => [...agents, ...reviewers])),
  ])) {
    if (name === BUILT_IN) continue;
    const model = await connectModel(name, {
      ...settings,
      onCall: (call) => emit({ type: "model-called", ...call }),
      onRetry: (retry) => emit({ type: "model-retried", ...retry }),
    });
    models.set(name, model);
  }

  return async () => {
    const callers = new Map<string, Model>();
    for (const name of namedIn(designs.flatMap(({ agents }) => agents))) {
      const proved = await preflight(connected(models, name), { name, toolCalls: settings.toolCalls, signal });
      if (proved.toolCalls === "constrained")
        emit({ type: "notice", text: `${name} calls tools through constrained JSON.` });
      callers.set(name, proved.model);
    }

    const team: TeamModels = {
      agent: (name = names.agents) => connected(callers, name),
      reviewer: (name = names.agents) => connected(models, name),
    };
    const adversary = models.get(names.adversary);
    const designer = models.get(names.designer);
    return {
      names,
      team: names.agents === BUILT_IN ? undefined : team,
      judge: models.get(names.judges),
      adversary: adversary && modelAdversary(adversary, settings.repairs),
      designer: designer ? modelDesigner(designer, settings.repairs) : builtInDesigner(),
    };
  };
}

function connected(models: ReadonlyMap<string, Model>, name: string): Model {
  const model = models.get(name);
  if (!model) throw new Error(`The model "${name}" was used without being connected.`);
  return model;
}
