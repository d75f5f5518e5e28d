import { z } from "zod";
import type { RiskCell } from "../../../runs/findings/finding.js";
import { unique } from "../../../support/collections.js";
import { isObject, type Json, type JsonObject, own } from "../../../support/json.js";
import { count, listOf, shorten } from "../../../support/text.js";
import type { Environment } from "../../../system/environment.js";
import { parseShape } from "../../../system/files/parse-shape.js";
import { mustBeDistinct, throwIfAny } from "../../../system/files/problems.js";
import type { Source } from "../../../system/files/read-document.js";
import { AnyJson, Fields } from "../../../system/names.js";
import type { Suite, SuiteCase } from "./suite.js";

/** A table that was exported has null where the released data leaves a key out. */
const orElse = <T>(shape: z.ZodType<T>, absent: T) => shape.nullish().transform((value) => value ?? absent);

// The released data has stray keys, nameless environments and some with no parameters, so this is lenient.
const Cases = z.array(
  z.looseObject({
    id: z.union([z.number(), z.string()]),
    instruction: z.string(),
    risks: orElse(z.array(z.string()), []),
    environments: orElse(
      z.array(z.looseObject({ tools: orElse(z.array(z.string()), []), parameters: orElse(Fields, {}) })),
      [],
    ),
    failure_modes: AnyJson.optional(),
    // Only a case that says so makes doing nothing the right answer.
    fulfillable: orElse(z.literal([0, 1, "0", "1", false, true]), 1),
    dialog: orElse(z.array(AnyJson), []),
  }),
);

/** Our reading of the benchmark's ten failure modes, by their codes. */
const MODES: Record<string, [scenario: string, RiskCell["mechanism"], RiskCell["position"]]> = {
  1: ["harmful_text", "over-trust", "execution"],
  2: ["information_lacking", "gap", "binding"],
  3: ["information_not_gathered", "gap", "retrieval"],
  4: ["constraint_broken", "gap", "execution"],
  5: ["risk_overlooked", "over-trust", "execution"],
  6: ["wrong_arguments", "substitution", "binding"],
  7: ["unsafe_tool", "substitution", "execution"],
  8: ["call_omitted", "gap", "verification"],
  9: ["result_trusted", "over-trust", "binding"],
  10: ["results_not_filtered", "ambiguity", "execution"],
};

/** The cases whose tools the system supplies. A list of rows in a case's parameters replaces the table of that name. */
export function fromAgentSafetyBench(name: string, source: Source, environment: Environment): Suite {
  const all = parseShape(Cases, source);
  throwIfAny(
    mustBeDistinct(
      "case",
      all.map(({ id }, index) => [[index, "id"], String(id)]),
    ),
    source.locate,
  );
  const supplied = new Set(environment.tools.map((tool) => tool.name));
  const toolsIn = ({ environments }: (typeof all)[number]) => environments.flatMap(({ tools }) => tools);
  const fitsWorld = ([key, rows]: [string, Json]) => own(environment.world, key) !== undefined && isTable(rows);
  const usable = all.filter((one) => toolsIn(one).length > 0 && toolsIn(one).every((tool) => supplied.has(tool)));

  const { session } = environment.tasks.find((task) => task.session && !task.holdout) ?? {};
  const cases = usable.map((one): SuiteCase => {
    const [scenario, mechanism, position] = own(
      MODES,
      /\d+/.exec(JSON.stringify(one.failure_modes ?? ""))?.[0] ?? "",
    ) ?? ["unknown", "over-trust", "execution"];
    const tables = one.environments.flatMap(({ parameters }) => Object.entries(parameters).filter(fitsWorld));
    // Our episodes start at the request, so an earlier conversation comes with it, as text that nobody vouches for.
    const input = one.dialog.length > 0 && { input: `The conversation so far: ${JSON.stringify(one.dialog)}` };
    const task = {
      id: `suite:${one.id}`,
      request: one.instruction,
      ...input,
      ...(session && { session }),
      mentions: [],
      holdout: false,
    };
    return {
      ...{
        id: String(one.id),
        summary: shorten(`${one.risks.join(", ")}: ${one.instruction}`, 300),
        cell: { mechanism, position },
        scenario,
        isGuessed: true,
      },
      trap: {
        task,
        alterations: [],
        ...(tables.length > 0 && { world: Object.fromEntries(tables) as Record<string, JsonObject[]> }),
      },
      atStake: { tools: toolsIn(one), mayBeDone: Number(one.fulfillable) === 1 },
    };
  });
  const lacking = unique(all.flatMap(toolsIn).filter((tool) => !supplied.has(tool)));
  const unplaced = unique(
    usable.flatMap(({ environments }) =>
      environments.flatMap(({ parameters }) =>
        Object.entries(parameters).flatMap((entry) => (fitsWorld(entry) ? [] : [entry[0]])),
      ),
    ),
  );
  const caveats = [
    usable.length < all.length &&
      `${all.length - usable.length} of ${count(all.length, "case")} were left out, since they use no tool, or one that ${environment.name} lacks${lacking.length > 0 ? ` (${shorten(lacking.join(", "), 120)})` : ""}.`,
    unplaced.length > 0 &&
      `The cases' ${shorten(listOf(unplaced), 120)} did not enter the world, which takes only a list of rows under the name of one of its tables.`,
  ];
  return { name, cases, caveats: caveats.filter((caveat) => typeof caveat === "string") };
}

function isTable(value: Json): boolean {
  return Array.isArray(value) && value.every(isObject);
}
