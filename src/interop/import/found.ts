import { unique } from "../../support/collections.js";
import { UserError } from "../../support/errors.js";
import type { Json, JsonObject } from "../../support/json.js";
import type { Chat } from "../../system/design.js";
import type { Role } from "../../system/environment.js";
import { type Counted, LIMITS, tooMany } from "../../system/files/limits.js";
import type { Task } from "../../system/task.js";
import type { LoggedTeam } from "../logs/logged-team.js";

/** A tool as a file tells of it. An absent field is not stated, which never means that there is none. */
export type FoundTool = {
  name: string;
  description?: string;
  parameters?: JsonObject;
  effect?: "read" | "write";
  /** Nothing but an HTTP method says that it reads. */
  isReadByMethod?: boolean;
  isDestructive?: boolean;
  /** It runs on a web service, so a path that it takes is not on the agents' disk. */
  isRemote?: boolean;
  /** It says that it reaches others than the user's own systems. */
  isOpenWorld?: boolean;
  /** What the file gives away of arguments whose names may not. */
  roles?: Record<string, Role>;
  /** The well-known tool that it is, where its own name does not say. */
  knownAs?: string;
  /** It stands for any number of tools of which nothing is known. */
  isStandIn?: boolean;
};

export type KeptKey = "x-claude-code" | "x-crewai" | "x-autogen";

/** What a design has no words for. It goes into the design as it is, and an export in that format writes it again. */
export type Kept = Partial<Record<KeptKey, JsonObject>>;

export type FoundAgent = {
  name: string;
  description?: string;
  instructions?: string;
  tools: FoundTool[];
  /** Servers and toolsets of which it holds every tool. */
  servers?: string[];
  /** Its servers go by the names in their config, so it holds no server of another name. */
  namesServersExactly?: boolean;
  /** The file leaves open what else it holds. */
  inheritsAllTools?: boolean;
  /** Tools that it does not hold, whatever else is said. `mcp__SERVER` is all of a server's, and `mcp__*` of all. */
  denied?: string[];
  kept?: Kept;
  /** The framework has it, but no file does. */
  isAdded?: boolean;
};

export type FoundEdge = [from: string, to: string, kind?: "message" | "handoff"];

/** One team, or one list of tools. The first agent gets the request. */
export type Found = {
  format: string;
  file: string;
  agents?: FoundAgent[];
  edges?: FoundEdge[];
  chats?: Chat[];
  /** Tools and servers whose holders are not stated. */
  tools?: FoundTool[];
  servers?: string[];
  /** Tools that the framework gives to an agent that inherits all. */
  impliedTools?: FoundTool[];
  /** The server of which `tools` is the whole list. */
  listOf?: string;
  tasks?: Task[];
  /** Tools whose arguments were guessed from logged calls. */
  inferred?: string[];
  loggedTeam?: LoggedTeam;
  kept?: Kept;
  notes: string[];
};

/** `value` is absent for Markdown and for what does not parse; `fault` then says what is wrong with the latter. */
export type InputFile = { path: string; text: string; value?: Json; fault?: string };

/** Takes the files that it recognises out of `unread`. It runs, loads and contacts nothing that they name. */
export type ImportFormat = (unread: Set<InputFile>) => Found[];

/** A format in which each file stands alone. */
export function fileByFile(read: (file: InputFile) => Found[]): ImportFormat {
  return (unread) =>
    [...unread].flatMap((file) => {
      const found = read(file);
      if (found.length > 0) unread.delete(file);
      return found;
    });
}

export function edgesBetween(
  senders: readonly string[],
  receivers: readonly string[],
  kind?: FoundEdge[2],
): FoundEdge[] {
  const [froms, tos] = [unique(senders), unique(receivers)];
  refuseOver("agents", Math.max(froms.length, tos.length));
  refuseOver("edges", froms.length * (tos.length - 1));
  return froms.flatMap((from) => tos.flatMap((to): FoundEdge[] => (from === to ? [] : [[from, to, kind]])));
}

/** Comes before any work that grows faster than what is counted. */
export function refuseOver(what: Counted, amount: number): void {
  if (amount <= LIMITS[what]) return;
  const hint = "Name fewer files, or a narrower folder, and import the rest apart.";
  throw new UserError("too-large", `This import is too large. ${tooMany(what).cause}`, { hint });
}
