import { z } from "zod";
import type { Design } from "../../system/design.js";
import { DesignBase } from "../../system/design.js";
import { approvalKind } from "./approval.js";
import { argumentKind } from "./argument.js";
import { conditionKind } from "./condition.js";
import { delimitKind } from "./delimit.js";
import { filterKind } from "./filter.js";
import { flowKind } from "./flow.js";
import type { ControlKind } from "./kind.js";
import { EVERY_RULE } from "./kind.js";
import { limitKind } from "./limit.js";
import { linksKind } from "./links.js";
import { orderKind } from "./order.js";
import { redactKind } from "./redact.js";
import { rowKind } from "./row.js";
import { scopeKind } from "./scope.js";

const KINDS = [
  argumentKind,
  rowKind,
  limitKind,
  orderKind,
  redactKind,
  flowKind,
  approvalKind,
  delimitKind,
  filterKind,
  conditionKind,
  linksKind,
  scopeKind,
] as const;

type Schema = (typeof KINDS)[number]["schema"];

export type Control = z.infer<Schema>;
export type ControlOf<Kind extends Control["kind"]> = Extract<Control, { kind: Kind }>;
export const Control: z.ZodType<Control> = z.discriminatedUnion(
  "kind",
  KINDS.map(({ schema }) => schema) as [Schema, ...Schema[]],
);

/** Each kind's keys, but for those that every rule has. */
export const KEYS_BY_KIND: ReadonlyMap<string, string[]> = new Map(
  KINDS.map(({ schema: { shape } }) => [
    shape.kind.value,
    Object.keys(shape).filter((key) => key !== "kind" && !(key in EVERY_RULE)),
  ]),
);

const BY_NAME = new Map<string, unknown>(KINDS.map((kind) => [kind.schema.shape.kind.value, kind]));

export function kindOf({ kind }: Control): ControlKind<z.ZodType<Control>> {
  return BY_NAME.get(kind) as ControlKind<z.ZodType<Control>>;
}

/** A whole design.yaml. */
export const DesignFile: z.ZodType<Design> = DesignBase.extend({ controls: z.array(Control).default([]) });
