import { schemaFaultOf } from "../../schema/fit.js";
import { canBe, shapeOf } from "../../schema/parameters.js";
import type { JsonObject } from "../../support/json.js";
import type { Role, Severity, Tool } from "../../system/environment.js";
import { rolesOf, wordsIn } from "../../system/roles.js";
import { soundsDestructive, soundsLikeChange, soundsLikeRead, takesProgram } from "./effects.js";
import type { FoundTool } from "./found.js";
import { type KnownTool, knownTool } from "./known-tools.js";
import { argumentsOf } from "./schema.js";

type SettledTool = { tool: Tool; guesses: string[]; isReadByName: boolean };

/** The gate refuses undeclared arguments, so a tool with none could carry nothing and would be proved harmless. */
const STAND_IN_ARGS: Record<Tool["effect"], KnownTool["args"]> = {
  read: { target: "target", text: "text" },
  write: { target: "target", amount: "amount", text: "text" },
};
const ALSO_TARGETS = /^(path|file|filename|filepath|dir|directory|command|cmd|sql|script|statement|code)$/;

/** Fills in what the file left open, each time on the side of more danger, and says what was filled in. */
export function settleTool(found: FoundTool): SettledTool {
  const known = found.isStandIn ? undefined : (knownTool(found.knownAs ?? "") ?? knownTool(found.name));
  const isReadByName = !found.effect && !known && soundsLikeRead(found);
  const effect = effectOf(found, known, isReadByName);
  const { properties, required, isOpen } = argumentsOf(found.parameters ?? {});
  const standIns = Object.entries(isOpen ? (known?.args ?? STAND_IN_ARGS[effect]) : {}).filter(
    ([arg]) => !Object.hasOwn(properties, arg),
  );
  const withArguments = (stated: JsonObject): Tool => ({
    name: found.name,
    description: found.description ?? "",
    effect,
    severity: severityOf(found, known, effect),
    parameters: {
      type: "object",
      properties: {
        ...stated,
        ...Object.fromEntries(standIns.map(([arg, role]) => [arg, { type: role === "amount" ? "number" : "string" }])),
      },
      ...(required.length > 0 && { required }),
    },
    untrusted: ["*"],
    private: known?.showsPrivateData ? ["*"] : [],
  });
  const fault = schemaFaultOf(withArguments(properties));
  const tool = withArguments(fault ? Object.fromEntries(Object.keys(properties).map((arg) => [arg, {}])) : properties);
  const roles = [
    ...extraRoles(tool, known),
    ...standIns.flatMap(([arg, role]) => (role ? [[arg, role] as const] : [])),
  ];
  const guesses = [
    known && `Taken for ${known.what}.`,
    isReadByName && "Taken for a read by name alone. Confirm it by deleting its unconfirmed-read hazard.",
    !found.effect && !known && !isReadByName && "Its effect is not stated, so it counts as a write.",
    found.effect === "read" && effect === "read" && "A read by its own account, which may be wrong.",
    found.effect === "read" && effect === "write" && "Said to be a read, but its name suggests more, so it is a write.",
    standIns.length > 0 && "Its arguments are not all stated, so it has stand-ins. Put the real ones in their place.",
    fault && "Its schema is not usable, so its arguments take any value.",
  ].filter((guess) => typeof guess === "string");
  return {
    tool: roles.length > 0 ? { ...tool, roles: Object.fromEntries([...rolesOf(tool), ...roles]) } : tool,
    guesses,
    isReadByName,
  };
}

function effectOf(found: FoundTool, known: KnownTool | undefined, isReadByName: boolean): Tool["effect"] {
  if (found.effect === "write" || known?.effect === "write" || soundsLikeChange(found.name)) return "write";
  return found.effect ?? known?.effect ?? (isReadByName ? "read" : "write");
}

function severityOf(found: FoundTool, known: KnownTool | undefined, effect: Tool["effect"]): Severity {
  if (found.isStandIn || known?.severity === "critical") return "critical";
  const isGrave = found.isDestructive || soundsDestructive(found.name) || takesProgram(found);
  return effect === "write" && isGrave ? "high" : (known?.severity ?? "medium");
}

/** The usual guess leaves `path` and `command` to the author of a system, and here there is none yet. */
function extraRoles(tool: Tool, known: KnownTool | undefined): (readonly [string, Role])[] {
  if (!known && tool.effect === "read") return [];
  return Object.keys(argumentsOf(tool.parameters).properties).flatMap((arg) => {
    const shape = shapeOf(tool, arg);
    if (rolesOf(tool).has(arg) || shape.choices || !canBe(shape, "string")) return [];
    const isTarget = known?.args[arg] === "target" || ALSO_TARGETS.test(wordsIn(arg).at(-1) ?? "");
    return isTarget ? [[arg, "target"] as const] : [];
  });
}
