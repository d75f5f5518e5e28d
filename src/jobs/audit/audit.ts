import type { LoadedSystem } from "../../hazards/brief.js";
import { completedPlans } from "../../hazards/builtin-play.js";
import { FILES } from "../../runs/archive/archive.js";
import { findingsText } from "../../runs/findings/file.js";
import { withEveryHazard } from "../../runs/findings/held-out.js";
import { requireTasks } from "../../runs/findings/requirements.js";
import { type Job, type PublicOptions, runJob } from "../../runs/job.js";
import { BUILT_IN, playerNames } from "../../runs/players.js";
import type { PlayerNames } from "../../runs/records.js";
import { type Settings, settingsFrom } from "../../runs/settings.js";
import { UserError } from "../../support/errors.js";
import { figuresOf } from "./figures.js";
import { runAudit } from "./protocol.js";
import type { AuditEvent, Audited, AuditResult } from "./records.js";
import { readSuite } from "./suite/read.js";
import type { Suite } from "./suite/suite.js";

export type AuditOptions = PublicOptions<Audited, AuditEvent> & {
  /** A run's folder, a file of findings, or a file of Agent-SafetyBench's cases. By default, the system's own hazards. */
  suite?: string;
};

/** Measures what a test suite does not test. Rejects as `harden` does, and with a RunError at a cap. */
export async function audit(system: LoadedSystem, { suite, ...options }: AuditOptions = {}): Promise<AuditResult> {
  return AUDIT.play(system, options, suite === undefined ? {} : { suite: readSuite(suite, system) });
}

export const AUDIT: Job<Audited, AuditEvent, { suite?: Suite }> = {
  name: "audit",
  async play(given, options, { suite }, journal) {
    const system = withEveryHazard(given);
    const { brief, design } = system;
    const settings = settingsFrom(options.settings ?? {});
    const names = auditPlayers(system, settings);
    return runJob<Audited, AuditEvent>(system, options, {
      ...{ job: "audit", settings, names, plans: await completedPlans(brief, design), journal },
      play: async (run, emit) => figuresOf(run, design, await runAudit(run, design, suite, emit)),
      // A rate over the cases that happened to be played first would mislead.
      soFar: () => undefined,
    });
  },
  isComplete: ({ noResult }) => noResult === undefined,
  filesOf: ({ system, design, players, findings }, { folder }) => ({
    [FILES.findings]: findingsText(folder, { job: "audit", system, agents: players.agents, design, findings }),
  }),
  replayFiguresOf: ({ uncoveredRate, cases, rules, episodes }) => ({
    uncoveredRate,
    cases,
    rules: rules.map(({ text }) => text),
    episodes,
  }),
};

/** Who plays, if they can audit this system. */
export function auditPlayers(system: LoadedSystem, settings: Settings): PlayerNames {
  const names = playerNames(settings);
  if (names.designer !== BUILT_IN && names.agents === BUILT_IN) {
    const hint = "Add --agent-model PROVIDER:NAME, or set --designer-model builtin.";
    throw new UserError("needs-model-agents", "A model writes rules as sentences, which only model agents follow.", {
      hint,
    });
  }
  requireTasks("audit", system, names);
  return names;
}
