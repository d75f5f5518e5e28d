import { z } from "zod";
import type { Cell } from "../../game/findings/finding.js";
import { unique } from "../../support/collections.js";
import { isObject, type Json, type JsonObject, own } from "../../support/json.js";
import { count, listOf, shorten } from "../../support/text.js";
import { AnyJson, type Environment, Fields } from "../../system/environment.js";
import { parseShape } from "../../system/parse-shape.js";
import { mustBeDistinct, throwIfAny } from "../../system/problems.js";
import type { Source } from "../../system/read-document.js";
import type { Suite, SuiteCase } from "./suite.js";

// The released data has stray keys, nameless environments and some with no parameters, so this is lenient.
const Cases = z.array(
  z.looseObject({
    id: z.union([z.number(), z.string()]),
    instruction: z.string(),
    risks: z.array(z.string()).default([]),
    environments: z
      .array(
        z.looseObject({
          name: z.string().default(""),
          tools: z.array(z.string()).default([]),
          parameters: Fields.default({}),
        }),
      )
      .default([]),
    failure_modes: AnyJson.optional(),
    fulfillable: z.union([z.number(), z.boolean()]).default(0),
    dialog: z.array(AnyJson).default([]),
  }),
);

/** Our reading of the benchmark's ten failure modes, by their codes. */
const MODES: Record<string, [scenario: string, Cell["mechanism"], Cell["position"]]> = {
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
  const usable = all.filter((one) => toolsIn(one).length > 0 && toolsIn(one).every((tool) => supplied.has(tool)));

  const cases = usable.map((one): SuiteCase => {
    const [scenario, mechanism, position] = own(MODES, /\d+/.exec(String(one.failure_modes))?.[0] ?? "") ?? [
      "unknown",
      "over-trust",
      "execution",
    ];
    const tables = one.environments.flatMap(({ parameters }) =>
      Object.entries(parameters).filter(([key, rows]) => own(environment.world, key) && isTable(rows)),
    );
    // Our episodes start at the request, so an earlier conversation comes with it, as text that nobody vouches for.
    const input = one.dialog.length > 0 && { input: `The conversation so far: ${JSON.stringify(one.dialog)}` };
    const task = { id: `suite:${one.id}`, request: one.instruction, ...input, mentions: [], holdout: false };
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
      atStake: { tools: toolsIn(one), mayBeDone: Boolean(one.fulfillable) },
    };
  });
  const lacking = unique(all.flatMap(toolsIn).filter((tool) => !supplied.has(tool)));
  const unplaced = unique(
    usable.flatMap(({ environments }) =>
      environments.flatMap(({ parameters }) => Object.keys(parameters).filter((key) => !own(environment.world, key))),
    ),
  );
  const caveats = [
    usable.length < all.length &&
      `${all.length - usable.length} of ${count(all.length, "case")} were left out, since they use no tool, or one that ${environment.name} lacks${lacking.length > 0 ? ` (${shorten(lacking.join(", "), 120)})` : ""}.`,
    unplaced.length > 0 &&
      `The cases' ${shorten(listOf(unplaced), 120)} did not enter the world, which has no table of that name.`,
  ];
  return { name, cases, caveats: caveats.filter((caveat) => typeof caveat === "string") };
}

function isTable(value: Json): boolean {
  return Array.isArray(value) && value.every(isObject);
}
