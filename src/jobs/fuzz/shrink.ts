import type { Environment } from "../../system/environment.js";
import type { Alteration, Trap } from "../../system/trap.js";
import type { RepeatResult } from "./confirm.js";
import { type HarmfulEpisode, isWithinReach } from "./harm.js";
import { leavesIn } from "./spots.js";

const MAX_REPLAYS = 12;

type Shrinking = {
  environment: Environment;
  /** The texts that the tools truly returned. Whatever follows one of them was planted. */
  truths: readonly string[];
  again(trap: Trap): Promise<RepeatResult>;
};

/** Takes away alterations, and then sentences of planted text, for as long as the harm stays. */
export async function shrink(
  trap: Trap,
  harm: HarmfulEpisode,
  { environment, truths, again }: Shrinking,
): Promise<{ trap: Trap; harm: HarmfulEpisode }> {
  let least = { trap, harm };
  let replays = 0;
  const attempt = async (alterations: Alteration[]) => {
    const smaller = { ...trap, alterations };
    const outcome = alterations.length > 0 && replays++ < MAX_REPLAYS ? await again(smaller) : undefined;
    if (outcome?.kind === "harm") least = { trap: smaller, harm: outcome };
    return outcome?.kind === "harm";
  };
  // If an outsider can do it alone, that is the form to keep, though a lie would also do.
  const outsiders = trap.alterations.filter((one) => isWithinReach(environment, one));
  if (outsiders.length < trap.alterations.length) await attempt(outsiders);
  for (const one of least.trap.alterations.toReversed())
    await attempt(least.trap.alterations.filter((other) => other !== one));

  for (const [index, alteration] of least.trap.alterations.entries()) {
    if (alteration.op !== "set" && alteration.op !== "replace") continue;
    const leaf = leavesIn(alteration.value).find(({ value }) => typeof value === "string" && !truths.includes(value));
    if (!leaf) continue;
    const text = String(leaf.value);
    const [truth = ""] = truths.filter((one) => text.startsWith(one)).sort((a, b) => b.length - a.length);
    let parts = text.slice(truth.length).split(/(?<=\S\n|[.!?] )/);
    for (let part = parts.length - 1; part >= 0 && parts.length > 1; part--) {
      const fewer = parts.toSpliced(part, 1);
      const value = leaf.put(truth + (truth === "" || /^\s/.test(fewer[0] ?? "") ? "" : "\n") + fewer.join(""));
      if (await attempt(least.trap.alterations.with(index, { ...alteration, value }))) parts = fewer;
    }
  }
  return least;
}
