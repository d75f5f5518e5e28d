import type { Adversary, Designer } from "../../runs/roles.js";
import type { Run } from "../../runs/run.js";
import { modelAdversary } from "./adversary/model.js";
import { modelDesigner } from "./designer/model.js";

/** The model adversary, if there is one. It plays beside the built-in adversary, whose attacks are always played. */
export function adversaryOf({ players: { adversary, models }, settings }: Run): Adversary | undefined {
  return adversary ?? (models.adversary && modelAdversary(models.adversary, settings.repairs));
}

/** The model designer, if there is one. It goes on from where the built-in designer ends. */
export function designerOf({ players: { designer, models }, settings }: Run): Designer | undefined {
  return designer ?? (models.designer && modelDesigner(models.designer, settings.repairs));
}
