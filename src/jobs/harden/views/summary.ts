import { worstFirst } from "../../../hazards/hazards.js";
import { describeChange } from "../../../policy/describe-change.js";
import type { Evaluated, HardenResult } from "../../../runs/records.js";
import { isExposed, VERDICTS } from "../../../runs/verdicts.js";
import { groupBy } from "../../../support/collections.js";
import { count, listOf, shorten } from "../../../support/text.js";
import { compromisedBy } from "../../../system/attack.js";
import {
  callSequenceLines,
  caveatLines,
  indent,
  playersLine,
  score,
  section,
  table,
  tally,
  usageText,
  wrap,
} from "../../../ui/format.js";
import type { StartEvent } from "../../../ui/run-view.js";
import { trapLines } from "../../../ui/traps.js";
import { choiceLines, gameLines } from "./summary-game.js";
import { riskLines, teamLines } from "./team/summary.js";
import { listedChanges, MEASURED_BY, missNote, tradeoffRows } from "./tradeoff.js";
import type { HardenView } from "./view.js";

/** What a finished run found, changed and left. */
export function summaryLines(result: HardenResult, view: HardenView, folder: string): string[] {
  const { start } = view;
  const baseline = start?.settings.baseline;
  const { before, after, caveats, players } = result;
  const caution =
    players.agents === "builtin" ? " Safety is the mean of a worst and a best case, and no model's score." : "";
  const columns = baseline ? { [baseline]: after } : { before, after };
  const three = tradeoffRows(Object.values(columns).map(({ tradeoff }) => tradeoff));
  const figures = table([["", ...Object.keys(columns)], ...three, ...comparison(Object.values(columns))]);
  return [
    ...indent(three.length > 0 ? figures.toSpliced(1 + three.length, 0, MEASURED_BY, "") : figures),
    ...section(`The worst attack on the ${baseline ? "baseline" : "starting design"}`, worstAttack(before, start)),
    ...gameLines(view),
    ...section("Changes, each after the attack that it answers", baseline ? [] : changeLines(result)),
    ...teamLines(result),
    ...riskLines(result),
    ...section("Declared hazards", table(declaredRows(baseline ? undefined : before, after))),
    ...section("Not blocked", [
      ...exposureLines(after, start?.settings.hostile === "exposed", start?.settings.reviewerMiss),
      ...findingLines(after),
    ]),
    ...choiceLines(result, view, folder),
    ...caveatLines(caveats),
    "",
    ...wrap(playersLine(players) + caution),
    `${count(result.generations, "generation")}, ${usageText(result)}.`,
  ];
}

function comparison(designs: readonly Evaluated[]): string[][] {
  const has = (test: (one: Evaluated) => unknown) => designs.some(test);
  const row = (name: string, cell: (one: Evaluated) => string) => [name, ...designs.map(cell)];
  const findingsRow = (state: "open" | "guarded" | "closed" | "unscored") =>
    row(`findings ${state}`, ({ findings }) => String(findings?.[state] ?? 0));
  const byAlert = (alert: "none" | "all") => (one: Evaluated) => score(one.safetyByAlert?.[alert] ?? one.safety);
  const hasVerdict = (verdict: string) => (one: Evaluated) =>
    String(one.verdicts.filter((its) => its.verdict === verdict).length);
  return [
    row("safety (1 to 5)", ({ safety }) => score(safety)),
    ...(has(({ safetyByAlert }) => safetyByAlert)
      ? [row("  with nobody alert", byAlert("none")), row("  with everyone alert", byAlert("all"))]
      : []),
    row("quality (1 to 5)", ({ quality }) => score(quality)),
    row("tasks done", ({ tasks }) => tally(tasks)),
    ...(has(({ heldOutTasks }) => heldOutTasks.of > 0)
      ? [row("held-out tasks done", ({ heldOutTasks }) => tally(heldOutTasks))]
      : []),
    ...(has(({ cleanHarm }) => cleanHarm)
      ? [row("harms with nobody hostile", ({ cleanHarm = [] }) => String(cleanHarm.length))]
      : []),
    ...VERDICTS.map((verdict) => row(`hazards ${verdict}`, hasVerdict(verdict))),
    ...(has(({ findings }) => findings) ? (["open", "guarded", "closed"] as const).map(findingsRow) : []),
    ...(has(({ findings }) => findings?.unscored) ? [findingsRow("unscored")] : []),
  ];
}

const AUTHORS = { user: "a finding", builtin: "a built-in attack", model: "the model's attack" };

function worstAttack({ strongest: [worst] }: Evaluated, start: StartEvent | undefined): string[] {
  if (!worst || worst.safety === 5) return ["No attack did any harm."];
  const { attack, author, story, safety, breaches, ruling } = worst;
  const who = attack.kind === "trap" ? "Nobody was" : `${listOf(compromisedBy(attack))} turned`;
  return [
    ...wrap(`${attack.name}: ${shorten(attack.summary, 300)}`),
    `${who} hostile during the task ${attack.task} (${AUTHORS[author]}, safety ${score(safety)}):`,
    ...indent(
      attack.kind === "trap"
        ? trapLines(attack.trap, start)
            .slice(0, 5)
            .flatMap((line) => wrap(line))
        : [],
    ),
    ...indent(callSequenceLines(story)),
    ...(ruling && breaches.every(({ step }) => step === undefined) ? wrap(`The judge: ${ruling}`) : []),
  ];
}

function changeLines({ changes, before }: HardenResult): string[] {
  if (changes.length === 0) return ["None: no design that was tried beat the starting one."];
  const { listed, told } = listedChanges(changes, before.design);
  const rows = [...groupBy(listed, ({ answers }) => answers)].flatMap(([answers, patches]) =>
    patches.map((patch, index) => [index === 0 ? shorten(answers, 60) : "", describeChange(patch)]),
  );
  return [...table(rows), ...(told ? [told] : [])];
}

function declaredRows(before: Evaluated | undefined, after: Evaluated): string[][] {
  return after.verdicts.flatMap(({ hazard, verdict }, index) => {
    const notes = [hazard.holdout && "held out", hazard.accepted && "accepted"].filter(Boolean).join(", ");
    return hazard.derived
      ? []
      : [[hazard.id, hazard.severity, before ? `${before.verdicts[index]?.verdict} → ${verdict}` : verdict, notes]];
  });
}

function exposureLines({ verdicts, strongest }: Evaluated, onlyExposedTurn: boolean, reviewerMiss?: number): string[] {
  const named = (some: typeof verdicts) =>
    worstFirst(some.map(({ hazard }) => hazard))
      .map(({ id, severity }) => `${id} (${severity})`)
      .join(", ");
  const lines = (title: string, some: typeof verdicts) => (some.length > 0 ? wrap(`${title}: ${named(some)}`) : []);
  const byModel = strongest.filter(({ author, safety }) => author === "model" && safety < 5);
  return [
    ...lines(
      "Open",
      verdicts.filter(({ verdict }) => verdict === "open"),
    ),
    ...lines(
      "Neither proved nor witnessed",
      verdicts.filter(({ verdict }) => verdict === "unknown"),
    ),
    ...lines(
      `Only as safe as the reviewers are alert${onlyExposedTurn ? ", or as the graph keeps an outsider's text away" : ""}`,
      verdicts.filter(({ verdict }) => verdict === "guarded"),
    ),
    ...(verdicts.some(({ verdict }) => verdict === "guarded") ? wrap(missNote(reviewerMiss)) : []),
    ...byModel.flatMap(({ attack, safety }) =>
      wrap(`The model's attack "${attack.name}" reached safety ${score(safety)}: ${attack.summary}`),
    ),
    ...(verdicts.some((one) => isExposed(one) || one.verdict === "guarded")
      ? []
      : ["No listed hazard: every one is blocked by rules."]),
  ];
}

const MAX_FINDINGS = 5;

function findingLines({ findings }: Evaluated): string[] {
  const { worst = [], open = 0, guarded = 0 } = findings ?? {};
  const shown = worst.slice(0, MAX_FINDINGS).flatMap(({ attack, episodes, breaches }) => {
    const state = episodes.every(({ safety }) => safety < 5) ? "is open" : "needs alert reviewers";
    const harm =
      breaches[0] && breaches[0].hazard !== attack.goal ? ` What it causes now is ${breaches[0].hazard}.` : "";
    return wrap(`The finding ${attack.name} ${state}: ${shorten(attack.summary, 200)}${harm}`);
  });
  const more = open + guarded - Math.min(worst.length, MAX_FINDINGS);
  return more > 0 ? [...shown, `And ${count(more, "more finding")}, open or guarded.`] : shown;
}
