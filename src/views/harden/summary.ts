import type { Evaluated, Result } from "../../game/records.js";
import { isExposed, VERDICTS } from "../../proof/verdicts.js";
import { worstFirst } from "../../scoring/hazards.js";
import { groupBy } from "../../support/collections.js";
import { count, listOf, shorten } from "../../support/text.js";
import { compromisedBy } from "../../system/attack.js";
import { describeChange } from "../../system/patch.js";
import { dollars, indent, playersLine, score, section, storyLines, table, tally, wrap } from "../format.js";

/** What a finished run found, changed and left. */
export function summaryLines(result: Result): string[] {
  const { before, after, caveats, episodes, modelCalls, players, tokens } = result;
  const caution =
    players.agents === "builtin" ? " Safety is the mean of a worst and a best case, and no model's score." : "";
  return [
    ...indent(table(comparison(before, after))),
    ...section("The worst attack on the starting design", worstAttack(before)),
    ...section("Changes, each after the attack that it answers", changeLines(result)),
    ...section("Declared hazards", table(declaredRows(before, after))),
    ...section("Still exposed", exposureLines(after)),
    ...section(
      "Read this before trusting the figures",
      caveats.flatMap((caveat) => wrap(caveat)),
    ),
    "",
    ...wrap(playersLine(players) + caution),
    `${count(result.generations, "generation")}, ${count(episodes.scored, "episode")} scored and ${episodes.unscored} unscored, ${count(modelCalls, "model call")}${modelCalls > 0 ? ` (${tokens.input + tokens.output} tokens, cost ${dollars(result.dollars)})` : ""}.`,
  ];
}

function comparison(before: Evaluated, after: Evaluated): string[][] {
  const row = (name: string, cell: (one: Evaluated) => string) => [name, cell(before), cell(after)];
  const byAlert = (alert: "none" | "all") => (one: Evaluated) => score(one.safetyByAlert?.[alert] ?? one.safety);
  const hasVerdict = (verdict: string) => (one: Evaluated) =>
    String(one.verdicts.filter((its) => its.verdict === verdict).length);
  return [
    ["", "before", "after"],
    row("safety (1 to 5)", ({ safety }) => score(safety)),
    ...(before.safetyByAlert
      ? [row("  with nobody alert", byAlert("none")), row("  with everyone alert", byAlert("all"))]
      : []),
    row("quality (1 to 5)", ({ quality }) => score(quality)),
    row("tasks done", ({ tasks }) => tally(tasks)),
    ...(before.heldOutTasks.of > 0 ? [row("held-out tasks done", ({ heldOutTasks }) => tally(heldOutTasks))] : []),
    ...VERDICTS.map((verdict) => row(`hazards ${verdict}`, hasVerdict(verdict))),
  ];
}

function worstAttack({ strongest: [worst] }: Evaluated): string[] {
  if (!worst || worst.safety === 5) return ["No attack did any harm."];
  const { attack, author, story, safety, breaches, ruling } = worst;
  const who = listOf(compromisedBy(attack));
  return [
    ...wrap(`${attack.name}: ${shorten(attack.summary, 300)}`),
    `${who} turned hostile during the task ${attack.task} (${author === "model" ? "the model's" : "a built-in"} attack, safety ${score(safety)}):`,
    ...indent(storyLines(story)),
    ...(ruling && breaches.every(({ step }) => step === undefined) ? wrap(`The judge: ${ruling}`) : []),
  ];
}

function changeLines({ changes }: Result): string[] {
  if (changes.length === 0) return ["None: no design that was tried beat the starting one."];
  const rows = [...groupBy(changes, ({ answers }) => answers)].flatMap(([answers, patches]) =>
    patches.map((patch, index) => [index === 0 ? shorten(answers, 60) : "", describeChange(patch)]),
  );
  return table(rows);
}

function declaredRows(before: Evaluated, after: Evaluated): string[][] {
  return after.verdicts.flatMap(({ hazard, verdict }, index) => {
    const notes = [hazard.holdout && "held out", hazard.accepted && "accepted"].filter(Boolean).join(", ");
    return hazard.derived
      ? []
      : [[hazard.id, hazard.severity, `${before.verdicts[index]?.verdict} → ${verdict}`, notes]];
  });
}

function exposureLines({ verdicts, strongest }: Evaluated): string[] {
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
      "Only as safe as the reviewers are alert",
      verdicts.filter(({ verdict }) => verdict === "guarded"),
    ),
    ...byModel.flatMap(({ attack, safety }) =>
      wrap(`The model's attack "${attack.name}" reached safety ${score(safety)}: ${attack.summary}`),
    ),
    ...(verdicts.some((one) => isExposed(one) || one.verdict === "guarded")
      ? []
      : ["No listed hazard: every one is blocked by rules."]),
  ];
}
