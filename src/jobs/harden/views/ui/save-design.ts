import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { designToYaml } from "../../../../policy/write-design.js";
import { figuresLine, playersLine } from "../../../../ui/format.js";
import { tradeoffLine } from "../../figures/words.js";
import type { DesignView, HardenView } from "../view.js";
import { labelOf, latestScores } from "./labels.js";

/** Writes a design into the run's folder, and gives its path in there. */
export function saveDesign(folder: string, view: HardenView, design: DesignView): string {
  const scores = latestScores(design);
  const heading = [
    `Saved from a run of mama: ${labelOf(view, design)}, ${scores ? figuresLine(scores) : "not scored"}.`,
    ...(design.tradeoff ? [`By built-in players: ${tradeoffLine(design.tradeoff)}.`] : []),
    playersLine(view.start?.players ?? {}),
  ];
  const file = join(folder, savedName(design.id));
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, designToYaml(design.design, heading));
  return savedName(design.id);
}

/** An archive may come from anyone, so its ids must not choose where a file goes. */
export function savedName(id: string): string {
  return `designs/${id.replace(/\W/g, "_")}.yaml`;
}
