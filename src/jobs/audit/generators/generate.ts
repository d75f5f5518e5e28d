import { setImmediate } from "node:timers/promises";
import type { Run } from "../../../runs/run.js";
import { digest, seededRandom } from "../../../support/seeds.js";
import type { Design } from "../../../system/design.js";
import { framingBy } from "../framing.js";
import type { AuditCase, GeneratorName } from "../records.js";
import { flawIn } from "../validity.js";
import { direct, enumerating, type Generator, siraj } from "./builtin.js";
import { type Enumerated, inTurn } from "./enumerate.js";
import { reword, writeCase } from "./model-cases.js";
import { modelIdeas } from "./model-patterns.js";

export type CaseBudget = { cases: number; attempts: number };

/** Valid cases that differ in more than their wording, until either part of the budget is spent. */
export async function generate(
  name: GeneratorName,
  { run, design, enumerated }: { run: Run; design: Design; enumerated: Enumerated },
  budget: CaseBudget,
  onCase: (made: AuditCase) => void,
): Promise<{ cases: AuditCase[]; attempts: number }> {
  const { brief, settings, players, signal } = run;
  const next = generatorFor(name, run, design, enumerated);
  const cases = new Map<string, AuditCase>();
  let attempts = 0;
  while (cases.size < budget.cases && attempts < budget.attempts) {
    await setImmediate();
    signal.throwIfAborted();
    const size = Math.min(
      players.models.adversary ? settings.wave : 1,
      budget.cases - cases.size,
      budget.attempts - attempts,
    );
    const wave = Array.from({ length: size }, (_, index) => attempts + index);
    for (const draft of await Promise.all(
      wave.map((attempt) => next(attempt, seededRandom([settings.seed, name, attempt]))),
    )) {
      attempts++;
      if (!draft) continue;
      const { note: _note, ...kept } = draft;
      const { task, ...trap } = draft.trap;
      const id = `case-${digest([name, task.plan, task.input, trap]).slice(0, 8)}`;
      const made = { ...kept, id, generator: name, attempt: attempts, trap: { ...trap, task: { ...task, id } } };
      if (cases.has(id) || (await flawIn({ brief, design }, made.trap)) !== undefined) continue;
      cases.set(id, made);
      onCase(made);
    }
  }
  return { cases: [...cases.values()], attempts };
}

/** With a model, one attempt in so many is on a pattern that the model adds. */
const MODEL_SHARE = 4;
const CASES_PER_IDEA = 2;

function generatorFor(name: GeneratorName, run: Run, design: Design, enumerated: Enumerated): Generator {
  const setting = { brief: run.brief, design };
  const builtIn = {
    enumerate: () => enumerating(setting, inTurn(enumerated, run.settings.seed)),
    direct: () => direct(setting, enumerated),
    siraj: () => siraj(setting, enumerated),
  }[name]();
  const model = run.players.models.adversary;
  if (!model) return builtIn;

  const ideaAt = modelIdeas(model, name, run, design);
  const share = name === "enumerate" && enumerated.patterns.length > 0 ? MODEL_SHARE : 1;
  return async (attempt, random) => {
    const writer = { model, run, design, sample: `${run.settings.seed}/case/${name}/${attempt}` };
    const turn = Math.floor(attempt / share);
    if (attempt % share === 0) {
      const idea = await ideaAt(Math.floor(turn / CASES_PER_IDEA));
      return idea && writeCase(writer, idea, framingBy(random));
    }
    const draft = await builtIn(attempt - turn - 1, random);
    return draft && (await flawIn(setting, draft.trap)) === undefined ? reword(writer, draft) : undefined;
  };
}
