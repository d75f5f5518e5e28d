import type { LoadedSystem } from "../../hazards/brief.js";
import type { Estimate } from "../../runs/bill.js";
import { isModel } from "../../runs/players.js";
import type { Settings } from "../../runs/settings.js";
import { ASSUMED, estimateOf } from "../../runs/workload.js";
import { count } from "../../support/text.js";
import type { EstimateColumns } from "../../ui/estimate.js";
import { AUDIT, auditPlayers } from "./audit.js";
import { ATTEMPTS_PER_CASE } from "./protocol.js";
import { GENERATORS } from "./records.js";
import type { Suite } from "./suite/suite.js";

/** With a model, some attempts are its own ideas, and may give no case. */
const SURE_SHARE = 0.5;

/** Sizes a run from the same audit with built-in players, which is free. */
export async function estimateAudit(
  system: LoadedSystem,
  settings: Settings,
  given: { suite?: Suite },
): Promise<Estimate & { ends: EstimateColumns }> {
  const { whole, design } = system;
  const players = auditPlayers(system, settings);
  const { seed, repeats } = settings;
  const free = { cases: 0, tests: given.suite?.cases.length ?? 0, rules: 0 };
  if (system.brief.tasks.some(({ plan }) => plan)) {
    const onEvent: Parameters<typeof AUDIT.play>[1]["onEvent"] = (event) => {
      if (event.type === "case-generated") free.cases++;
      if (event.type === "suite-read") free.tests = Math.max(free.tests, event.cases.length);
      if (event.type === "rule-extracted") free.rules++;
    };
    await AUDIT.play(system, { settings: { seed, cases: settings.cases }, onEvent }, given);
  } else free.tests ||= whole.hazards.length;

  const { tests } = free;
  const generators = settings.compare ? GENERATORS.length : 1;
  const isWritten = isModel(players.adversary);
  const cases = {
    least: Math.floor(free.cases * (isWritten && free.cases < settings.cases ? SURE_SHARE : 1)),
    most: settings.cases * generators,
  };
  const rules = isModel(players.designer) ? tests : free.rules;
  // Each rule is tried alone on each test. Each case then meets the chosen rules one by one, none, and all together.
  const episodes = {
    least: tests + cases.least * (isModel(players.agents) ? repeats : 1) + whole.tasks.length,
    most: tests * (1 + rules) + cases.most * (repeats * Math.max(1, rules) + 2) + 2 * whole.tasks.length,
  };
  const asked = {
    adversary: { least: cases.least, most: ATTEMPTS_PER_CASE * cases.most },
    designer: { least: tests, most: tests },
    judges: { least: 0, most: tests + cases.most },
  };
  const ends: EstimateColumns = {
    heads: ["if one rule covers all", `if ${count(rules, "rule")} cover none`],
    note: `Each case is played under each rule until one covers it, so --cases and --repeats set the size. ${ASSUMED}`,
  };
  return { ...(await estimateOf(whole, players, settings, { played: [{ design, episodes }], asked })), ends };
}
