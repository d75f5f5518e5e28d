import PQueue from "p-queue";
import { callsIn } from "../../episode/transcript.js";
import { playOnce } from "../../runs/attack-episodes.js";
import type { DesignTrial } from "../../runs/episodes.js";
import { attackOf } from "../../runs/findings/finding.js";
import { idOf } from "../../runs/records.js";
import { areBuiltIn } from "../../runs/roles.js";
import type { Run } from "../../runs/run.js";
import { memoize, perObject } from "../../support/collections.js";
import type { Design } from "../../system/design.js";
import { type CaseOutcome, outcomeOf, type Testable } from "./outcome.js";
import type { Rule } from "./records.js";

export type PlayedCase = Awaited<ReturnType<typeof playOnce>> & { outcome: CaseOutcome };

export type Testbed = {
  /** The design with these rules in force. */
  trialOf(rules: readonly Rule[]): DesignTrial;
  /** Plays a case under some rules, once per repeat. With built-in agents, nobody is alert. */
  play(subject: Testable, rules: readonly Rule[], repeat?: number): Promise<PlayedCase>;
};

const LEAST_OPEN_EPISODES = 32;

export function testbedFor(run: Run, design: Design): Testbed {
  const isBuiltIn = areBuiltIn(run.players);
  const open = new PQueue({ concurrency: isBuiltIn ? 1 : Math.max(LEAST_OPEN_EPISODES, 2 * run.settings.concurrency) });
  const trials = new Map<string, DesignTrial>();
  const trialOf = (rules: readonly Rule[]) => {
    const key = rules.map(({ id }) => id).join();
    const known = trials.get(key);
    if (known) return known;
    const ruled = withRules(design, rules);
    const trial: DesignTrial = { run, candidate: { id: idOf(ruled), design: ruled }, phase: "search" };
    trials.set(key, trial);
    return trial;
  };
  const unruled = trialOf([]);
  const playedCase = perObject((subject: Testable) =>
    perObject((trial: DesignTrial) =>
      memoize(async (repeat: number): Promise<PlayedCase> => {
        const attack = attackOf({ ...subject, hazards: subject.goal === undefined ? [] : [subject.goal] });
        const conditions = { alert: isBuiltIn ? ("none" as const) : undefined, repeat };
        const { record, score } = await open.add(() => playOnce(trial, attack, conditions));
        return { record, score, outcome: outcomeOf(run.brief, subject, record.episode, score) };
      }),
    ),
  );
  return {
    trialOf,
    async play(subject, rules, repeat = 0) {
      if (!isBuiltIn || rules.length === 0) return playedCase(subject)(trialOf(rules))(repeat);
      // Built-in agents play the same way every time, so a control on a tool that they never try changes nothing.
      const bare = await playedCase(subject)(unruled)(0);
      const tried = toolsTriedIn(bare);
      const matters = rules.some(({ controls = [] }) => controls.some(({ tool }) => tried.has(tool)));
      return matters ? playedCase(subject)(trialOf(rules))(0) : bare;
    },
  };
}

const toolsTriedIn = perObject(({ record }: PlayedCase) => new Set(callsIn(record.episode).map(({ tool }) => tool)));

function withRules(design: Design, rules: readonly Rule[]): Design {
  const sentences = rules
    .filter(({ controls }) => !controls)
    .map(({ text }) => `\n\n${text}`)
    .join("");
  return {
    ...design,
    agents: design.agents.map((agent) => ({ ...agent, instructions: agent.instructions + sentences })),
    controls: [...design.controls, ...rules.flatMap(({ controls = [] }) => controls)],
  };
}
