// Writes schemas/ from the zod schemas: npx tsx scripts/schemas.ts
import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { GridFile } from "../src/batch/grid.js";
import { EnvironmentFile } from "../src/hazards/kinds/all.js";
import { DesignFile } from "../src/policy/kinds/all.js";
import { Settings } from "../src/runs/settings.js";

export function jsonSchemas(): Record<string, object> {
  const { systems, models } = GridFile.shape;
  // A grid's reader takes a name alone for a mapping, and one entry for a list.
  const orNames = (entry: z.ZodType) => z.union([z.string(), entry, z.array(z.union([z.string(), entry])).min(1)]);
  const grid = GridFile.extend({
    systems: orNames(systems.element),
    models: orNames(models.unwrap().element).optional(),
  });
  return {
    environment: convert(EnvironmentFile, "A mama environment"),
    design: convert(DesignFile, "A mama design"),
    config: convert(Settings, "The settings of a mama run"),
    grid: convert(grid, "A grid for mama batch"),
  };
}

/** Draft 7 is the one that every editor knows. */
function convert(schema: z.ZodType, title: string): object {
  const converted = z.toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    override: ({ jsonSchema }) => {
      if (jsonSchema.additionalProperties === false) jsonSchema.patternProperties = { "^x-": {} };
      // The reader makes one of these for each tool of a list.
      const { kind, tool } = (jsonSchema.properties ?? {}) as Record<string, { const?: string }>;
      if (tool && (kind?.const === "argument" || kind?.const === "outside"))
        Object.assign(jsonSchema.properties ?? {}, {
          tool: { anyOf: [tool, { type: "array", items: tool, minItems: 1 }] },
        });
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { title, ...converted };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const root = new URL("..", import.meta.url);
  for (const [name, schema] of Object.entries(jsonSchemas())) {
    writeFileSync(new URL(`schemas/${name}.schema.json`, root), JSON.stringify(schema));
  }
  execSync("npx biome format --write schemas", { cwd: root, stdio: "inherit" });
}
