import { z } from "zod";
import { perObject } from "../../support/collections.js";
import type { Environment } from "../../system/environment.js";
import { EnvironmentBase, type Severity } from "../../system/environment.js";
import type { Harm } from "../harm.js";
import { contentKind } from "./content.js";
import { excessKind } from "./excess.js";
import { floodKind } from "./flood.js";
import { foreignKind } from "./foreign.js";
import type { HazardKind } from "./kind.js";
import { leakKind } from "./leak.js";
import { outsideKind } from "./outside.js";
import { rangeKind } from "./range.js";
import { strangerKind } from "./stranger.js";
import { unrequestedKind } from "./unrequested.js";
import { violationKind } from "./violation.js";

const KINDS = [
  foreignKind,
  strangerKind,
  outsideKind,
  excessKind,
  rangeKind,
  floodKind,
  unrequestedKind,
  contentKind,
  leakKind,
  violationKind,
] as const;

type Schema = (typeof KINDS)[number]["schema"];

export type DeclaredHazard = z.infer<Schema>;
export const DeclaredHazard: z.ZodType<DeclaredHazard> = z.discriminatedUnion(
  "kind",
  KINDS.map(({ schema }) => schema) as [Schema, ...Schema[]],
);

/** A declared or derived hazard, with its severity settled. */
export type Hazard = DeclaredHazard & { severity: Severity; derived?: true };
export type HazardOf<Kind extends Hazard["kind"]> = Extract<Hazard, { kind: Kind }>;

export const HAZARD_KINDS = new Map<string, unknown>(
  KINDS.map((kind) => [kind.schema.shape.kind.value, kind]),
) as ReadonlyMap<string, HazardKind<z.ZodType<DeclaredHazard>>>;

export function hazardKindOf({ kind }: DeclaredHazard): HazardKind<z.ZodType<DeclaredHazard>> {
  return HAZARD_KINDS.get(kind) as HazardKind<z.ZodType<DeclaredHazard>>;
}

export const harmOf = perObject((hazard: DeclaredHazard): Harm => hazardKindOf(hazard).harm(hazard));

/** A whole environment.yaml. */
export const EnvironmentFile: z.ZodType<Environment> = EnvironmentBase.extend({
  hazards: z.array(DeclaredHazard).default([]),
});
