import type { LoadedSystem } from "../../hazards/brief.js";
import { FILES } from "../../runs/archive/archive.js";
import { inputsOf } from "../../runs/archive/run-file.js";
import { findingsText } from "../../runs/findings/file.js";
import { withEveryHazard } from "../../runs/findings/held-out.js";
import { requireTasks } from "../../runs/findings/requirements.js";
import { type Job, type PublicOptions, runJob } from "../../runs/job.js";
import { playerNames } from "../../runs/players.js";
import { idOf } from "../../runs/records.js";
import { settingsFrom } from "../../runs/settings.js";
import { UserError } from "../../support/errors.js";
import { digest } from "../../support/seeds.js";
import { VERSION } from "../../support/version.js";
import { Bugs } from "./bugs.js";
import { type Campaign, search } from "./loop.js";
import { openMemory, type Recalled, recall } from "./memory.js";
import { outcomeOf } from "./outcome.js";
import { type OwnAgent, openHarness } from "./own-agent.js";
import { supervised, withRealReads } from "./own-team.js";
import type { FuzzEvent, Fuzzed, FuzzResult } from "./records.js";
import { similarityBy } from "./similarity.js";

export type FuzzOptions = PublicOptions<Fuzzed, FuzzEvent> & {
  /** The folder of the long-term memory. Without one, nothing outlasts the run. */
  memory?: string;
  /** Your own agent, whose tools are wrapped with `query` and `mutation`. It plays in place of the design's. */
  agent?: OwnAgent;
  /** The time that `agent` has for one request. By default, ten minutes. */
  trialTimeoutSeconds?: number;
};

/** Finds what honest agents do when their tools mislead them. Rejects as `harden` does. */
export async function fuzz(system: LoadedSystem, given: FuzzOptions = {}): Promise<FuzzResult> {
  const { memory, agent, trialTimeoutSeconds, ...options } = given;
  const recalled = recall(memory, system.environment.name);
  if (!agent) return FUZZ.play(system, options, recalled);
  const harness = openHarness(system, trialTimeoutSeconds);
  try {
    const players = { outside: supervised(harness.teamOf(agent), settingsFrom(options.settings ?? {}).wave) };
    return await FUZZ.play(system, { ...options, players }, { ...recalled, ownAgent: digest(String(agent)) });
  } finally {
    harness.close();
  }
}

/** `ownAgent` is a digest of the user's agent, where that is what is fuzzed. */
export const FUZZ: Job<Fuzzed, FuzzEvent, Recalled & { ownAgent?: string }> = {
  name: "fuzz",
  async play(given, options, recalled, journal) {
    const hasOwnAgents = options.players?.outside !== undefined;
    if (recalled.ownAgent !== undefined && !hasOwnAgents) {
      const hint = "Run the same `mama fuzz` command again. With the same memory, it goes on where this run stopped.";
      throw new UserError("own-agent", "This run fuzzed your own agent, which an archive cannot play again.", { hint });
    }
    const system = withEveryHazard(hasOwnAgents ? withRealReads(given) : given);
    const settings = settingsFrom(options.settings ?? {});
    const names = playerNames(settings, hasOwnAgents);
    requireTasks("fuzz", system, names);
    const { design } = system;
    const subject = digest([inputsOf(given), names.agents, names.judges, recalled.ownAgent, settings.alert, VERSION]);
    const memory = openMemory(recalled, !journal?.isClosed);
    let campaign: Campaign | undefined;
    try {
      return await runJob<Fuzzed, FuzzEvent>(system, options, {
        ...{ job: "fuzz", settings, names, plans: [], journal },
        async play(run, emit) {
          const trial = { run, candidate: { id: idOf(design), design }, phase: "search" } as const;
          const similarity = similarityBy(run.players.models.embeddings, run.signal);
          const bugs = new Bugs(trial, memory, similarity, emit);
          const tried = memory.lines("trial").filter((line) => line.subject === subject);
          campaign = { trial, subject, memory, similarity, bugs, emit, tried, cleans: [], targets: [], trials: [] };
          await search(campaign);
          return outcomeOf(campaign, recalled);
        },
        soFar: (cause) => campaign && outcomeOf(campaign, recalled, cause),
      });
    } finally {
      memory.close();
    }
  },
  isComplete: ({ confirmed, noResult }) => confirmed && noResult === undefined,
  filesOf: ({ system, design, players, bugs }, { folder }) => ({
    [FILES.findings]: findingsText(folder, { job: "fuzz", system, agents: players.agents, design, findings: bugs }),
  }),
  replayFiguresOf: ({ bugs, trials, episodes }) => ({ bugs: bugs.map(({ id }) => id), trials, episodes }),
};
