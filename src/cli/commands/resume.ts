import { HARDEN } from "../../game/harden.js";
import { type Adjustable, resumeIn } from "../../game/recorded-run.js";
import type { Io } from "../io.js";
import { openSystem } from "../open-system.js";
import { type DisplayFlags, showRun } from "../show-run.js";

export function run(
  [folder = ""]: string[],
  { json, plain, ...adjusted }: DisplayFlags & Adjustable,
  io: Io,
): Promise<number> {
  return showRun(HARDEN, folder, { json, plain }, io, (hooks) => resumeIn(folder, HARDEN, openSystem, adjusted, hooks));
}
