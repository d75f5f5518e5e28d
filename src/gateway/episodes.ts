import type { HostedEpisode, HostedGuard } from "../guard/guard.js";
import { type JsonObject, own } from "../support/json.js";
import { ANSWER } from "../system/tools.js";
import { HttpError } from "./http.js";
import { fingerprintOf, newToken } from "./tokens.js";
import type { FuzzRequest } from "./trials.js";

export type OpenRequest = { request: string; id?: string; session?: JsonObject; input?: string };

/** What an agent's token stands for. */
export type AgentSession = { held: HostedEpisode; agent: string };

export type Episodes = ReturnType<typeof createEpisodes>;

/** The guard's episodes, with the tokens of their agents and, while fuzzing, the trials that take their calls. */
export function createEpisodes(guard: HostedGuard, ttlSeconds: number) {
  const trials = new Map<string, { trial: FuzzRequest; held: HostedEpisode; expiry: NodeJS.Timeout }>();

  async function open({ request, id = crypto.randomUUID(), ...rest }: OpenRequest, trial?: FuzzRequest) {
    // It starts with the episode's id, so that any replica can find what it stands for.
    const prefix = Buffer.from(id).toString("base64url");
    const tokens = guard.policy.design.agents.map(({ name }) => [name, `${prefix}.${newToken()}`] as const);
    const agentsByToken = Object.fromEntries(tokens.map(([agent, token]) => [fingerprintOf(token), agent]));
    const held = guard.start(request, { ...rest, id, agentsByToken, ttlSeconds });
    if (!(await held.opened))
      throw new HttpError(409, `The episode "${id}" is open already. Add a turn to it, or give another id.`);
    if (trial) trials.set(id, { trial, held, expiry: setTimeout(endTrial, ttlSeconds * 1000, id).unref() });
    return { id, expiresAt: held.journal.state.opening?.expiresAt, tokens: Object.fromEntries(tokens) };
  }

  function endTrial(id: string): void {
    const running = trials.get(id);
    if (!running) return;
    trials.delete(id);
    clearTimeout(running.expiry);
    // An answer that the gate withheld was given all the same. After one that it let through, this does nothing.
    if (running.held.journal.state.decided.some(({ call }) => call.tool === ANSWER)) running.trial.answer("");
    else running.trial.fail(new Error("Its episode was closed, or expired, with no answer."));
  }

  return {
    open,
    endTrial,
    trialOf: (id: string) => trials.get(id)?.trial,
    endTrials(): void {
      for (const id of trials.keys()) endTrial(id);
    },
    async callerOf(token: string): Promise<AgentSession | undefined> {
      const [prefix = "", secret] = token.split(".");
      const held = secret ? await guard.find(Buffer.from(prefix, "base64url").toString()) : undefined;
      const agent = own(held?.journal.state.opening?.agentsByToken ?? {}, fingerprintOf(token));
      return held && agent !== undefined ? { held, agent } : undefined;
    },
  };
}
