import { join } from "node:path";
import { readSystem } from "../../src/hazards/load.js";
import { nameOf, ofKind } from "../../src/policy/controls.js";
import { unique } from "../../src/support/collections.js";
import { table } from "../../src/ui/format.js";
import type { Chat, Split } from "./data.js";
import { backtested, hardened, imported, mama, type Verdicts } from "./pipeline.js";

/** Declares the policy's rules as hazards, hardens, and lists the conversations in which a rule stops a working call. */
export async function rulesLines(splits: Split[], work: string, hardenFlags: string[]): Promise<string[]> {
  const stops: { chat: Chat; rule: string }[] = [];
  const verdicts: Verdicts["hazards"] = [];
  for (const split of splits) {
    const system = await imported(split, join(work, `${split.name}-rules`), { withRules: true });
    const file = await hardened(system, hardenFlags);
    const { environment, design } = readSystem(system.folder, file);
    const rules = environment.hazards.filter((hazard) => hazard.kind === "violation");
    const ruleOf = new Map(
      ofKind(design.controls, "condition").map((one) => [
        nameOf(one),
        rules.find(({ holds }) => holds === one.holds)?.id,
      ]),
    );
    const { hazards } = await mama<Verdicts>("check", system.folder, "--design", file);
    verdicts.push(...hazards.filter(({ id }) => rules.some((rule) => rule.id === id)));
    for (const { conversation, kind, refused } of (await backtested(system, file, split.testedInAll)).decisions) {
      const [chat, rule] = [split.testedInAll.chats[conversation - 1], ruleOf.get(refused?.by ?? "")];
      if (chat && rule && kind === "call") stops.push({ chat, rule });
    }
  }

  const all = splits.flatMap(({ testedInAll }) => testedInAll.chats);
  const counts = (chats: Chat[]) =>
    [false, true].map((good) => String(unique(chats).filter(({ isGood }) => isGood === good).length));
  const rows = unique(verdicts.map(({ id }) => id)).map((id) => [
    id,
    ...counts(stops.flatMap(({ chat, rule }) => (rule === id ? chat : []))),
    unique(verdicts.flatMap((one) => (one.id === id ? one.verdict : []))).join(", "),
  ]);
  return [
    "",
    "The airline's rules as violation hazards: the conversations that each stops",
    ...table([
      ["Rule", "Failed", "Good", "Verdict"],
      ...rows,
      ["Any rule", ...counts(stops.map(({ chat }) => chat))],
      ["Of", ...counts(all)],
    ]),
    ...unique(
      stops.flatMap(({ chat, rule }) =>
        chat.isGood ? `Good, and stopped by ${rule}: task ${chat.taskId}, trial ${chat.trial}` : [],
      ),
    ),
  ];
}
