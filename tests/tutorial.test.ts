import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "vitest";
import { followGuide } from "./helpers/docs.js";
import { scratch } from "./helpers/systems.js";

// The other guides take longer, and are in tests/external.
test("the guide for a conversational service does what it says", () => {
  const project = scratch();
  cpSync("examples/tutorial", project, { recursive: true });
  mkdirSync(join(project, "node_modules"));
  symlinkSync(resolve("."), join(project, "node_modules", "mama-harden"));
  followGuide(readFileSync("docs/guides/conversational-service.md", "utf8"), project);
});
