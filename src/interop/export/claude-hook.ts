import { fileURLToPath } from "node:url";
import { factsIn } from "../../policy/controls.js";
import { factsThat } from "../../policy/facts.js";
import { anchored, choicesIn } from "../../schema/structured/globs.js";
import { unique } from "../../support/collections.js";
import { command } from "../../support/command.js";
import { isObject, type JsonObject, objectOf, objectsOf } from "../../support/json.js";
import type { Design } from "../../system/design.js";
import { DEADLINE_SECONDS } from "../hook/client.js";
import { HOOK_EVENTS } from "../hook/events.js";
import { CLAUDE_SETTINGS } from "../hook/own-files.js";
import type { SystemFiles } from "./format.js";

const MAMA = fileURLToPath(new URL("../../cli/main.js", import.meta.url));

/** The settings that install the hook, and the rules that Claude Code can enforce even without it. */
export function guardSettings(design: Design, { system, design: designFile, files }: SystemFiles): JsonObject {
  const words = [
    process.execPath,
    MAMA,
    "hook",
    "claude-code",
    system,
    ...(designFile === undefined ? [] : ["--design", designFile]),
  ];
  // Claude Code goes on after any other exit code, such as that for a program which is gone.
  const hooks = [{ type: "command", command: `${command(words)} || exit 2`, timeout: 2 * DEADLINE_SECONDS }];
  const own = [...CLAUDE_SETTINGS, ...files].flatMap((glob) => rulesOn("Edit", glob));
  return {
    // A project's settings could otherwise turn every hook off.
    disableAllHooks: false,
    hooks: Object.fromEntries(HOOK_EVENTS.map((event) => [event, [{ hooks }]])),
    permissions: { deny: unique([...own, ...deniedBy(design)]) },
  };
}

/** Claude Code's rules bind every agent, and one on Edit binds Write too. So only what the design refuses to all becomes one. */
function deniedBy(design: Design): string[] {
  const facts = factsIn(design).filter(({ control, unless }) => control.agent === undefined && !unless);
  const listedOn = (tool: string) =>
    factsThat(facts, "value").flatMap(({ control, notPaths = [] }) => (control.tool === tool ? notPaths : []));
  const writers = ["Write", "Edit", "MultiEdit", "NotebookEdit"].filter((tool) =>
    design.agents.some(({ tools }) => tools.includes(tool)),
  );
  const unwritable = writers.flatMap(listedOn).filter((glob) => writers.every((tool) => listedOn(tool).includes(glob)));
  const unusable = factsThat(facts, "calls").flatMap(({ most, control }) =>
    most === 0 && /^[A-Z]\w*$/.test(control.tool) ? control.tool : [],
  );
  return [
    ...listedOn("Read").flatMap((glob) => rulesOn("Read", glob)),
    ...unwritable.flatMap((glob) => rulesOn("Edit", glob)),
    ...unusable,
  ];
}

/** Two slashes start at the root, and there are no braces. */
function rulesOn(tool: string, glob: string): string[] {
  return choicesIn(glob).map((one) => `${tool}(//${anchored(one).replace(/^\//, "")})`);
}

/** Imported settings, less the hook of an earlier export, which would count every call twice. */
export function withoutOwnHook(settings: JsonObject): JsonObject {
  if (!isObject(settings.hooks)) return settings;
  const isOwn = (entry: JsonObject) =>
    objectsOf(entry.hooks).some((hook) => / hook claude-code /.test(String(hook.command)));
  const left = Object.entries(objectOf(settings.hooks))
    .map(
      ([event, entries]) =>
        [event, Array.isArray(entries) ? entries.filter((entry) => !isOwn(objectOf(entry))) : entries] as const,
    )
    .filter(([, entries]) => !Array.isArray(entries) || entries.length > 0);
  const { hooks: _hooks, ...rest } = settings;
  return left.length > 0 ? { ...settings, hooks: Object.fromEntries(left) } : rest;
}
