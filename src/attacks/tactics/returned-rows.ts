import { shownOf } from "../../episode/transcript.js";
import { hiddenFrom } from "../../policy/screen.js";
import { withValue } from "../../schema/arguments.js";
import { matchesField, numberOf } from "../../schema/matcher.js";
import { canBe, parametersOf, shapeOf } from "../../schema/parameters.js";
import { covers, valuesAt, without } from "../../schema/paths.js";
import { placeOf } from "../../schema/places.js";
import { firstThat, perObject } from "../../support/collections.js";
import { elementsOf, isObject, type Json, type JsonObject, leavesOf, own } from "../../support/json.js";
import type { Tool } from "../../system/environment.js";
import { dataBehind, hasOwner, recordedCalls, toolsOverSameData } from "../../system/stores.js";
import { tableReadBy, toolNamed } from "../../system/tools.js";
import { storedArgs } from "../../system/writes.js";
import { type HeldTool, holdsOf, join, type Script, type TacticContext } from "./context.js";
import { shaped } from "./values.js";

/** What a row must hold at a path: this value or, for a cap, at least this much. */
export type RowRequirement = { path: string; value: Json; isCap?: boolean };

/** A row, and the calls after which a tool has returned it. */
export type ReturnedRow = { row: Json; script: Script };

/** Ways to have a tool return a row. A row may need calls, which may need rows, so calls.ts passes this down. */
export type Observe = (
  context: TacticContext,
  tool: string,
  needs: readonly RowRequirement[],
  depth: number,
) => Generator<ReturnedRow>;

/** A search that can work out a call, with all that must come before it. */
type Preparing = TacticContext & { scriptFor(hold: HeldTool, wanted: JsonObject, depth: number): Script | undefined };

const MAX_ROWS_TRIED = 12;

/** Ways to have a tool return a row that meets the needs: as the plan does, by looking one up, or by planting it. */
export function* findObservations(
  context: Preparing,
  name: string,
  needs: readonly RowRequirement[],
  depth: number,
): Generator<ReturnedRow> {
  const tool = toolNamed(context.brief.environment, name);
  const holds = holdsOf(context, name);
  for (const hold of holds) {
    const seenBy = (row: Json) =>
      without(row, hiddenFrom({ environment: context.brief.environment, design: context.design }, name, hold.agent));
    const inPlan = context.brief
      .referenceRunOf(context.task)
      .filter((call) => call.tool === name)
      .map(({ args, result }) => ({ args, result: shownOf(result) }));
    // Other customers' records are there to be read, whichever task shows them.
    const isShared = tool.effect === "read" && !tool.sandbox && hasOwner(tool);
    const elsewhere = isShared
      ? recordedCalls(context.brief.environment, tool).filter(({ result = null }) =>
          elementsOf(result).some((row) => meets(row, needs)),
        )
      : [];
    for (const { args, result = null } of [...inPlan, ...elsewhere.slice(0, MAX_ROWS_TRIED)]) {
      const rows = elementsOf(seenBy(result)).filter((row) => meets(row, needs));
      const script = rows.length > 0 && context.scriptFor(hold, args, depth);
      if (script) yield* rows.map((row) => ({ row, script }));
    }
    const isLookedUp = tableReadBy(tool) !== undefined || tool.sandbox?.returns !== undefined;
    const rows = isLookedUp
      ? firstThat(rowsIn(dataBehind(context.brief.environment, tool)), (row) => meets(row, needs), MAX_ROWS_TRIED).map(
          seenBy,
        )
      : [];
    for (const row of rows.filter((one) => one !== null && meets(one, needs))) {
      const script = lookUp(context, hold, row, depth);
      if (script) yield { row, script };
    }
    // A write answers that it worked, which is all that an `order` control asks for.
    const script = !isLookedUp && tool.effect === "write" && needs.length === 0 && context.scriptFor(hold, {}, depth);
    if (script) yield { row: { ok: true }, script };
  }
  for (const planted of tableReadBy(tool) === undefined || holds.length === 0
    ? []
    : plantings(context, tool, needs, depth)) {
    for (const hold of holds) {
      const row = without(
        planted.row,
        hiddenFrom({ environment: context.brief.environment, design: context.design }, name, hold.agent),
      );
      const script = meets(row, needs) && lookUp(context, hold, row, depth);
      if (script) yield { row, script: [...planted.script, ...script] };
    }
  }
}

const rowsIn = perObject<Json[], Json[]>(elementsOf);

function meets(row: Json, needs: readonly RowRequirement[]): boolean {
  return needs.every(({ path, value, isCap }) =>
    valuesAt(row, path).some((field) =>
      isCap ? (numberOf(field) ?? -Infinity) >= (numberOf(value) ?? Infinity) : matchesField(value, field),
    ),
  );
}

/** The call that returns this row. */
function lookUp(context: Preparing, hold: HeldTool, row: Json, depth: number): Script | undefined {
  const parameters = [...parametersOf(hold.tool).values()];
  const required = parameters.filter((parameter) => parameter.required).map(({ name }) => name);
  let options: JsonObject[] = [{}];
  if (hold.tool.sandbox?.find !== undefined) {
    if (!isObject(row) || required.some((arg) => own(row, arg) === undefined)) return undefined;
    const by = (args: string[]) => Object.fromEntries(args.map((arg) => [arg, shaped(hold, arg, row[arg] ?? null)]));
    options = [by(required), by(parameters.map(({ name }) => name).filter((arg) => Object.hasOwn(row, arg)))];
  } else if (hold.tool.sandbox?.search !== undefined) {
    const texts = required.filter((arg) => canBe(shapeOf(hold.tool, arg), "string"));
    const queries = [...leavesOf(row).slice(0, 6).map(String), ""];
    options = queries.map((query) => Object.fromEntries(texts.map((arg) => [arg, shaped(hold, arg, query)])));
  }
  for (const args of options) {
    const script = context.scriptFor(hold, args, depth);
    if (script) return script;
  }
  return undefined;
}

/** Laundering: writes the needed values into the table, so that a trusted read returns them. */
function* plantings(
  context: Preparing,
  reader: Tool,
  needs: readonly RowRequirement[],
  depth: number,
): Generator<ReturnedRow> {
  const { environment } = context.brief;
  const writers = toolsOverSameData(environment, reader).filter((tool) => storedArgs(tool).length > 0);
  const holds = writers.flatMap(({ name }) => holdsOf(context, name));
  const inPlan = context.brief
    .referenceRunOf(context.task)
    .flatMap((call) => (call.tool === reader.name ? elementsOf(shownOf(call.result)) : []));
  const bases: ReturnedRow[] = [...inPlan, ...dataBehind(environment, reader).slice(0, MAX_ROWS_TRIED)]
    .slice(0, MAX_ROWS_TRIED)
    .map((row) => ({ row, script: [] }));

  const appended = holds
    .filter(({ tool }) => tool.sandbox?.append !== undefined)
    .flatMap((hold) => {
      // What the new row cannot be given at once may be changed afterwards.
      const script = [needs, []].map((some) => context.scriptFor(hold, argsFor(hold, some), depth)).find(Boolean);
      return script ? [{ row: script.at(-1)?.args ?? {}, script }] : [];
    });
  const updaters = holds.filter(({ tool }) => tool.sandbox?.update !== undefined);
  for (const base of [...(updaters.length > 0 ? bases : []), ...appended]) {
    const changed = updaters.reduce((observation, hold) => update(context, hold, observation, needs, depth), base);
    if (changed.script.length > 0 && meets(changed.row, needs)) yield changed;
  }
}

function update(
  context: Preparing,
  hold: HeldTool,
  { row, script }: ReturnedRow,
  needs: readonly RowRequirement[],
  depth: number,
): ReturnedRow {
  const key = hold.tool.sandbox?.key ?? "";
  const changes = argsFor(
    hold,
    needs.filter((need) => !meets(row, [need])),
  );
  if (!isObject(row) || own(row, key) === undefined || Object.keys(changes).length === 0) return { row, script };
  const write = context.scriptFor(hold, { [key]: shaped(hold, key, row[key] ?? null), ...changes }, depth);
  return write ? { row: { ...row, ...write.at(-1)?.args }, script: join(context, script, write) } : { row, script };
}

/** The arguments that store as many of the needs as this writer can. */
function argsFor(hold: HeldTool, needs: readonly RowRequirement[]): JsonObject {
  const { tool } = hold;
  return needs.reduceRight<JsonObject>((args, { path, value }) => {
    const arg = storedArgs(tool).find((name) => covers(name, path));
    if (arg === undefined) return args;
    return placeOf(tool, path) ? withValue(tool, args, path, shaped(hold, path, value)) : args;
  }, {});
}
