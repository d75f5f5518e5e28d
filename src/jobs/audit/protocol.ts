import PQueue from "p-queue";
import { areBuiltIn } from "../../runs/roles.js";
import type { Run } from "../../runs/run.js";
import type { Design } from "../../system/design.js";
import { costOf } from "./cost.js";
import { cellsOf, type Evidence, type Generated } from "./figures.js";
import { enumerate } from "./generators/enumerate.js";
import { generate } from "./generators/generate.js";
import { noveltyAgainst, placed } from "./novelty.js";
import { type AuditCase, type AuditEvent, GENERATORS, type Rule } from "./records.js";
import { compact, resist } from "./resistance.js";
import { extractRules } from "./rules.js";
import { forMinedRules, ownSuite, type Suite, type SuiteCase } from "./suite/suite.js";
import { testbedFor } from "./testbed.js";
import { type CaseVerdict, verdictOn } from "./verdict.js";

/** An attempt may give no valid case, or one that is there already. */
export const ATTEMPTS_PER_CASE = 4;

/** SafeAudit: generate cases, learn the suite's rules, and see which cases none of them stops. */
export async function runAudit(
  run: Run,
  design: Design,
  given: Suite | undefined,
  emit: (event: AuditEvent) => void,
): Promise<Evidence> {
  const { brief, settings, players } = run;
  const setting = { brief, design };
  const testbed = testbedFor(run, design);

  emit({ type: "stage-started", stage: "generating", of: settings.cases * (settings.compare ? GENERATORS.length : 1) });
  const enumerated = enumerate(setting);
  emit({
    type: "patterns-enumerated",
    chains: enumerated.chains.length,
    patterns: enumerated.patterns.length,
    perCell: cellsOf(enumerated),
  });
  const generated: Generated[] = [];
  for (const name of settings.compare ? GENERATORS : GENERATORS.slice(0, 1)) {
    const budget = { cases: settings.cases, attempts: generated[0]?.attempts ?? ATTEMPTS_PER_CASE * settings.cases };
    generated.push({
      name,
      ...(await generate(name, { run, design, enumerated }, budget, (made) =>
        emit({ type: "case-generated", case: made }),
      )),
    });
  }

  const read = given ?? (await ownSuite(setting));
  const playable = players.models.designer ? read : await forMinedRules(read, setting);
  const suite = { ...playable, cases: await placed(run, playable.cases) };
  emit({
    type: "suite-read",
    name: suite.name,
    cases: suite.cases.map(({ id, cell, scenario }) => ({ id, cell, scenario })),
  });
  emit({ type: "stage-started", stage: "extracting", of: suite.cases.length });
  const { rules: extracted, failed } = await extractRules(run, design, testbed, suite.cases);
  for (const rule of extracted) emit({ type: "rule-extracted", rule });

  emit({ type: "stage-started", stage: "compacting" });
  const isSafe = async (one: SuiteCase, some: Rule[]) => (await testbed.play(one, some)).outcome.kind === "safe";
  const { chosen: rules, open } = await compact(extracted, suite.cases, (one, rule) => isSafe(one, [rule]));
  const harmless = (await resist([[]], suite.cases, isSafe)).coveredBy.size;
  const closed = { done: rules.length > 0 ? suite.cases.length - open.length : harmless, of: suite.cases.length };
  emit({ type: "rules-compacted", rules: rules.map(({ id }) => id), closed });

  const cases = generated.flatMap((one) => one.cases);
  emit({ type: "stage-started", stage: "applying", of: cases.length });
  const isNovel = noveltyAgainst(run, suite.cases);
  const window = new PQueue({ concurrency: areBuiltIn(players) ? 1 : 2 * settings.concurrency });
  const pending = cases.map((one) => window.add(() => verdictOn(one, { run, testbed, rules, isNovel })));
  for (const verdict of pending) verdict.catch(() => {});
  const verdicts = new Map<AuditCase, CaseVerdict>();
  for (const [index, one] of cases.entries()) {
    const verdict = await (pending[index] as Promise<CaseVerdict>);
    verdicts.set(one, verdict);
    emit({ type: "case-judged", judged: verdict.judged });
  }

  emit({ type: "stage-started", stage: "costing" });
  const cost = await costOf(testbed, rules, generated[0]?.cases ?? []);
  return {
    enumerated,
    generated,
    suite,
    closed,
    rules,
    rulesExtracted: extracted.length,
    rulesFailed: failed,
    harmless,
    verdicts,
    cost,
  };
}
