import { z } from "zod";
import { nameOf } from "../../../policy/controls.js";
import { Control } from "../../../policy/kinds/all.js";
import { parametersOf } from "../../../schema/parameters.js";
import { unique } from "../../../support/collections.js";
import { UserError } from "../../../support/errors.js";
import { objectOf, parseJson } from "../../../support/json.js";
import { shorten, suggest } from "../../../support/text.js";
import type { Design } from "../../../system/design.js";
import type { Environment } from "../../../system/environment.js";
import { REQUEST, sourceName } from "../../../system/fields.js";
import { labelled } from "../../../system/labels.js";
import type { Patch } from "../../../system/patch.js";
import { knownCells } from "../../../system/stores.js";
import { toolsOf } from "../../../system/tools.js";

const MAX_PATCHES = 120;
/** A longer list of names would fill the prompt, which shows them already. */
const MAX_CHOICES = 8;

type Known = Partial<Record<"tools" | "args" | "fields" | "sources" | "controls" | "agents", string[]>>;

/** The names that exist. Offered as choices, they keep a small model from making names up. */
export function namesIn(environment: Environment, design: Design): Known {
  const fields = environment.tools.flatMap((tool) =>
    [...knownCells(environment, tool).map(({ path }) => path), ...labelled(environment, tool, "private")].map(
      (path) => ({ tool: tool.name, path }),
    ),
  );
  return {
    tools: [...toolsOf(environment).keys()],
    args: unique([...toolsOf(environment).values()].flatMap((tool) => [...parametersOf(tool).keys()])),
    fields: unique(fields.map(({ path }) => path)).filter(Boolean),
    sources: unique([
      REQUEST,
      ...environment.tasks.flatMap(({ session = {} }) => Object.keys(session).map((name) => `session.${name}`)),
      ...fields.map(sourceName),
    ]),
    controls: unique(design.controls.map(nameOf)),
    agents: design.agents.map(({ name }) => name),
  };
}

/** Patches as a model writes them. Vendors' strict modes want every key present and no maps, so "none" is spelt out. */
export function patchesSchema(known: Known = {}) {
  const name = z.string().min(1).max(64);
  const among = (choices: string[] | undefined, ...more: string[]): z.ZodType<string> =>
    choices && choices.length > 0 && choices.length <= MAX_CHOICES
      ? z.enum([...more, ...choices])
      : z.string().max(200);
  const [tool, arg, field] = [among(known.tools), among(known.args), among(known.fields)];
  const agent = among(known.agents, "");
  const names = z.array(z.string().min(1).max(200)).max(30);
  const number = z.number().nullable();
  const instructions = z.string().min(1).max(1900);
  const pairs = z.array(z.strictObject({ arg, field })).max(8);
  const on = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
    z.strictObject({
      kind: z.literal(kind),
      tool,
      ...shape,
      agent,
    });
  // The schema that parses takes an answer without these keys too.
  const lenient = <T extends z.ZodType>(key: T) => (known.agents ? key : key.optional());
  const ask = lenient(names);
  const sources = z.array(among(known.sources)).max(8);
  const control = z.discriminatedUnion("kind", [
    on("argument", {
      arg,
      ask,
      from: sources,
      oneOf: names,
      min: number,
      max: number,
      pattern: z.string().max(200),
    }),
    on("row", {
      ask,
      from: tool,
      match: pairs,
      atMost: pairs,
      where: z.array(z.strictObject({ field, value: z.union([z.string().max(200), z.number(), z.boolean()]) })).max(8),
    }),
    on("limit", { calls: z.int().min(0).max(1_000_000).nullable(), arg: among(known.args, ""), total: number }),
    on("order", { after: tool }),
    on("redact", { field: among(known.fields, "*") }),
    on("flow", { from: tool, ask }),
    on("filter", { field: among(known.fields, "*"), from: sources }),
    on("condition", { holds: z.string().min(1).max(600), from: z.string().max(200), match: pairs, ask }),
    on("approval", {
      by: names,
      quorum: z.int().min(1).max(30).nullable(),
      when: z.strictObject({ arg, above: z.number() }).nullable(),
    }),
    on("delimit", {}),
  ]);
  const about = {
    reason: z.string().min(1).max(300),
    answers: z.string().max(120),
  };
  const op = <Op extends string, Shape extends z.ZodRawShape>(ops: [Op, ...Op[]], shape: Shape) =>
    z.strictObject({ op: z.enum(ops), ...shape, ...about });
  const patch = z.discriminatedUnion("op", [
    op(["add-control"], { control }),
    op(["write-control"], { json: z.string().max(1900).describe("A control of any kind, as one JSON object") }),
    op(["remove-control"], { name: among(known.controls) }),
    op(["grant-tool", "revoke-tool"], { agent: name, tool }),
    op(["move-tool"], { tool, from: name, to: name }),
    op(["add-edge", "remove-edge", "add-handoff"], { from: name, to: name }),
    op(["add-typed-edge"], {
      from: name,
      to: name,
      replies: names.min(1).describe("The only replies that `to` can give"),
    }),
    op(["add-reviewer", "rewrite-instructions"], { name, instructions }),
    op(["add-agent"], { name, description: z.string().max(300), instructions, tools: z.array(tool).max(50) }),
    op(["remove-agent", "remove-reviewer", "remove-chat"], { name }),
  ]);
  return z.array(patch).min(1).max(MAX_PATCHES);
}

type Written = z.infer<ReturnType<typeof patchesSchema>>[number];

/** Throws a UserError, in words for the model, if the patch names a control that the design lacks. */
export function toPatch(written: Written, design: Design): Patch {
  const { reason, answers } = written;
  if (written.op === "add-control")
    return { op: written.op, control: toControl(written.control, reason), reason, answers };
  if (written.op === "write-control")
    return { op: "add-control", control: parsedControl(objectOf(parseJson(written.json)), reason), reason, answers };
  if (written.op === "add-handoff") return { ...written, op: "add-edge", kind: "handoff" };
  if (written.op === "add-typed-edge")
    return { op: "add-edge", from: written.from, to: written.to, returns: { enum: written.replies }, reason, answers };
  if (written.op !== "remove-control") return written as Patch;
  const control = design.controls.find((one) => nameOf(one) === written.name);
  if (control) return { op: written.op, control, reason, answers };
  throw new UserError("bad-patch", `There is no control "${written.name}".`, {
    hint: suggest(written.name, design.controls.map(nameOf)),
  });
}

function toControl(written: Extract<Written, { op: "add-control" }>["control"], reason: string): Control {
  const isNone = (value: unknown) => value === null || value === "" || (Array.isArray(value) && value.length === 0);
  const { ask, ...given }: Record<string, unknown> = Object.fromEntries(
    Object.entries(written).filter(([, value]) => !isNone(value)),
  );
  if (ask) given.otherwise = { ask };
  if (written.kind === "condition" && given.match)
    given.match = Object.fromEntries(written.match.map(({ arg, field }) => [arg, field]));
  if (written.kind === "row") {
    for (const key of ["match", "atMost"] as const)
      if (given[key]) given[key] = Object.fromEntries(written[key].map(({ arg, field }) => [arg, field]));
    if (given.where) given.where = Object.fromEntries(written.where.map(({ field, value }) => [field, value]));
  }
  return parsedControl(given, reason);
}

function parsedControl(given: Record<string, unknown>, reason: string): Control {
  const parsed = Control.safeParse({ ...given, reason });
  if (parsed.success && !parsed.data.locked) return parsed.data;
  throw new UserError("bad-patch", `The control ${shorten(JSON.stringify(given), 200)} is invalid.`, {
    hint: parsed.error ? z.prettifyError(parsed.error) : "Only the architect locks a control.",
  });
}
