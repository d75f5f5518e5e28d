import { schemaFaultOf } from "../../schema/fit.js";
import type { JsonObject } from "../../support/json.js";
import type { Environment, Role, Severity, Tool } from "../../system/environment.js";
import { rolesOf } from "../../system/roles.js";
import { takes, USUAL_SECRETS } from "../../system/structures.js";
import { pathsIn, programsIn, targetsIn, textsIn, unlabelledIn } from "./arguments.js";
import { isDescribedAsChange, soundsDestructive, soundsLikeChange, soundsLikeRead } from "./effects.js";
import { HOUSEKEEPING, ownArgumentsOf } from "./formats/claude-code/tools.js";
import type { FoundTool } from "./found.js";
import { type KnownTool, knownTool, mayShowFiles, mayShowSecrets } from "./known-tools.js";
import { argumentsOf } from "./schema.js";
import { withStructures } from "./structured-roles.js";

type SettledTool = { tool: Tool; guesses: string[]; hazards: Environment["hazards"] };

/** `why` completes "It may change something: …". */
type Effect = { effect: Tool["effect"]; guess?: string; doubt?: { why: string; severity: Severity } };

/** The gate refuses undeclared arguments, so a tool with none could carry nothing and would be proved harmless. */
const STAND_IN_ARGS: Record<Tool["effect"], KnownTool["args"]> = {
  read: { target: "target", text: "text" },
  write: { target: "target", amount: "amount", text: "text" },
};

export const NO_ROLE = "Some arguments got no role. They are listed as unconfirmed, and check names them.";

/** Fills in what the file left open, each time on the side of more danger, and says what was filled in. */
export function settleTool(given: FoundTool): SettledTool {
  if (HOUSEKEEPING.includes(given.name)) {
    const tool = { ...statedOf(given).stated, effect: "read" as const, severity: "low" as const, roles: {} };
    return { tool, guesses: ["Taken for Claude Code's own, which reaches nothing."], hazards: [] };
  }
  const { found, ownRoles } = withOwnArguments(given);
  const known = found.isStandIn ? undefined : (knownTool(found.knownAs ?? "") ?? knownTool(found.name));
  const { stated, isOpen, fault } = statedOf(found);
  const takesProgram = programsIn(stated).length > 0;
  const { effect, guess, doubt } = effectOf(found, known, takesProgram);
  const { properties } = argumentsOf(stated.parameters);
  const standIns = Object.entries(isOpen ? (known?.args ?? STAND_IN_ARGS[effect]) : {}).filter(
    ([arg]) => !Object.hasOwn(properties, arg),
  );
  const added = standIns.map(([arg, role]) => [arg, { type: role === "amount" ? "number" : "string" }]);
  const shows = known || found.isStandIn ? undefined : privateDataOf(found, stated, takesProgram);
  const tool: Tool = {
    ...stated,
    effect,
    severity: severityOf(found, known, effect, takesProgram),
    parameters: { ...stated.parameters, properties: { ...properties, ...Object.fromEntries(added) } },
    private: known?.showsPrivateData || shows ? ["*"] : [],
  };

  const usual = rolesOf(tool);
  const asRole = (role: Role) => (arg: string) => [arg, role] as const;
  const sentOut = effect === "read" && found.isOpenWorld ? textsIn(tool) : [];
  const plain = new Map([
    ...sentOut.map(asRole("text")),
    ...targetsIn(tool, known).map(asRole("target")),
    ...usual,
    ...(effect === "write" ? programsIn(stated) : []).map(asRole("target")),
    ...standIns.flatMap(([arg, role]) => (role ? [asRole(role)(arg)] : [])),
    ...Object.entries(found.roles ?? {}).filter(([arg]) => textsIn(tool).includes(arg)),
  ]);
  const roles = ownRoles ? new Map(Object.entries(ownRoles)) : withStructures(tool, plain, found, known);
  const labelled = { ...tool, roles: Object.fromEntries(roles) };
  // What a file holds is private only in some places, and a database is held to its tables.
  const hasPlaces =
    tool.private.length > 0 &&
    takes(labelled, "path", "command") &&
    !mayShowSecrets(found.name) &&
    !takes(labelled, "sql");
  const isByTables = takes(labelled, "sql") && !takes(labelled, "command");
  const isUsual = roles.size === usual.size && [...roles].every(([arg, role]) => usual.get(arg) === role);
  const unconfirmed = ownRoles ? [] : unlabelledIn(tool, roles).filter((arg) => known?.args[arg] !== null);
  const guesses = [
    known && `Taken for ${known.what}.`,
    guess,
    hasPlaces
      ? "Its results count as private where it reads one of the places under `secrets`. Add your own."
      : shows && !isByTables && `It may show ${shows}, so its results count as private.`,
    takesProgram &&
      !known &&
      effect === "write" &&
      "It takes a program, so a call may do anything that the program can.",
    sentOut.length > 0 && "It says that it reaches the outside world, so what it is asked counts as sent out.",
    standIns.length > 0 && "Its arguments are not all stated, so it has stand-ins. Put the real ones in their place.",
    fault && "Its schema is not usable, so its arguments take any value.",
    unconfirmed.length > 0 && NO_ROLE,
  ].filter((one) => typeof one === "string");
  return {
    tool: {
      ...tool,
      ...(hasPlaces && { secrets: USUAL_SECRETS }),
      ...(isByTables && { private: [] }),
      ...(!isUsual && { roles: Object.fromEntries(roles) }),
      ...(unconfirmed.length > 0 && { unconfirmed }),
    },
    guesses,
    hazards: doubt ? [unconfirmedRead(tool.name, doubt.why, doubt.severity)] : [],
  };
}

/** A tool of Claude Code gets all of its real arguments, of which a log shows only some. */
function withOwnArguments(found: FoundTool): { found: FoundTool; ownRoles?: Record<string, Role> } {
  const own = ownArgumentsOf(found.name);
  const { properties, required } = argumentsOf(found.parameters ?? {});
  const [first = ""] = Object.keys(own?.properties ?? {});
  if (!own || (Object.keys(properties).length > 0 && !Object.hasOwn(properties, first))) return { found };
  const parameters = {
    type: "object",
    properties: { ...own.properties, ...properties },
    required: required.length > 0 ? required : [first],
  };
  return { found: { ...found, parameters }, ownRoles: own.roles };
}

function unconfirmedRead(tool: string, why: string, severity: Severity): Environment["hazards"][number] {
  const description = `${tool} may change something: ${why}.`;
  return { id: `unconfirmed-read:${tool}`, kind: "unrequested", tool, severity, description, holdout: false };
}

/** The tool with only the arguments that the file states. */
function statedOf(found: FoundTool): { stated: Tool; isOpen: boolean; fault: string | undefined } {
  const { properties, required, isOpen } = argumentsOf(found.parameters ?? {});
  const withArguments = (given: JsonObject): Tool => ({
    name: found.name,
    description: found.description ?? "",
    effect: "write",
    severity: "medium",
    parameters: { type: "object", properties: given, ...(required.length > 0 && { required }) },
    untrusted: ["*"],
    private: [],
  });
  const fault = schemaFaultOf(withArguments(properties));
  const anyValues = Object.fromEntries(Object.keys(properties).map((arg) => [arg, {}]));
  return { stated: withArguments(fault ? anyValues : properties), isOpen, fault };
}

function effectOf(found: FoundTool, known: KnownTool | undefined, takesProgram: boolean): Effect {
  const doubted = (why: string, severity: Severity): Effect => ({
    effect: "read",
    guess: `Taken for a read, though ${why}. Confirm it by deleting its unconfirmed-read hazard.`,
    doubt: { why, severity },
  });
  if (found.effect === "write" || (known?.effect === "write" && !found.effect)) return { effect: "write" };
  const overruled: Effect = {
    effect: "write",
    guess: "Said to be a read, but its words suggest more, so it is a write.",
  };
  const unstated: Effect = { effect: "write", guess: "Its effect is not stated, so it counts as a write." };
  if (known?.effect === "write" || soundsLikeChange(found.name)) return found.effect ? overruled : unstated;
  if (!found.effect) {
    if (known) return { effect: "read" };
    return soundsLikeRead(found, "name") && !takesProgram ? doubted("only its name says so", "low") : unstated;
  }
  if (found.isReadByMethod && (isDescribedAsChange(found) || takesProgram)) return overruled;
  if (takesProgram) return doubted("it takes a program", "medium");
  if (isDescribedAsChange(found)) return doubted("its description names a change", "medium");
  if (found.isReadByMethod && !known && !soundsLikeRead(found, "name or description"))
    return doubted("only its HTTP method says so", "low");
  return { effect: "read", guess: "A read by its own account, which may be wrong." };
}

function privateDataOf(found: FoundTool, stated: Tool, takesProgram: boolean): string | undefined {
  if (takesProgram) return "whatever its program reads";
  const isSaidToRead = found.effect === "read" && !found.isReadByMethod;
  if (soundsLikeChange(found.name) || (!isSaidToRead && isDescribedAsChange(found))) return undefined;
  if (mayShowSecrets(found.name)) return "secrets";
  return mayShowFiles(found, found.effect !== "write" && pathsIn(stated).length > 0)
    ? "the contents of files"
    : undefined;
}

function severityOf(found: FoundTool, known: KnownTool | undefined, effect: Tool["effect"], takesProgram: boolean) {
  if (found.isStandIn || known?.severity === "critical") return "critical";
  const isGrave = found.isDestructive || soundsDestructive(found) || takesProgram;
  return effect === "write" && isGrave ? "high" : (known?.severity ?? "medium");
}
