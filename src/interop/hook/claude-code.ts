import { readFileSync } from "node:fs";
import { localDisk } from "../../guard/disk.js";
import { guardFor, type HostedEpisode, type HostedGuard } from "../../guard/guard.js";
import { folderStore } from "../../guard/state/folder.js";
import { ofKind } from "../../policy/controls.js";
import { readSystemFiles, WITHOUT_HAZARDS } from "../../policy/load.js";
import type { Reviewer } from "../../policy/review.js";
import type { Disk } from "../../schema/structured/file-paths.js";
import { MamaError, messageOf, UserError } from "../../support/errors.js";
import { toSafeLine } from "../../support/text.js";
import { byAuthor } from "../logs/machine-text.js";
import type { HookSetup } from "./client.js";
import { type Ruling, recordEnding, ruleOn, toolOf } from "./decide.js";
import { eventIn, type HookEvent } from "./events.js";
import { ownFileIn } from "./own-files.js";
import { failed, type HookReply } from "./reply.js";

/** Claude Code keeps a session that can be resumed for 30 days after its last use. */
const KEPT_SECONDS = 365 * 86_400;

type Loaded = { guard: HostedGuard; disk: Disk; files: string[]; texts: string };

/** Answers Claude Code's hook events, one at a time. It reads the design again when that has changed, and never rejects. */
export function hookFor(setup: HookSetup): (event: string) => Promise<HookReply> {
  let loaded: Loaded | undefined;
  let last: Promise<unknown> = Promise.resolve();

  async function answer(text: string): Promise<HookReply> {
    const event = eventIn(text);
    if (event && (!loaded || loaded.texts !== textsOf(loaded.files))) {
      loaded = undefined;
      loaded = await load(setup);
    }
    const ruling = event && loaded ? await handle(setup, loaded, event) : {};
    return { stdout: replyTo(ruling), stderr: "", code: 0 };
  }

  return (text) => {
    const reply = last
      .then(() => answer(text))
      .catch((error) =>
        failed(...[messageOf(error), ...(error instanceof MamaError ? [error.hint] : [])].map(toSafeLine)),
      );
    last = reply;
    return reply;
  };
}

async function handle(
  { state, project }: HookSetup,
  { guard, disk, files }: Loaded,
  event: HookEvent,
): Promise<Ruling> {
  const held = await sessionOf(guard, event.session_id);
  if (event.hook_event_name === "UserPromptSubmit") {
    // A subagent's report, or a command's output, can come as a prompt too.
    const { user, machine } = event.agent_id ? { user: "", machine: event.prompt } : byAuthor(event.prompt);
    if (user !== "") await held.episode.user(user, { input: machine || undefined });
    return {};
  }
  if (event.hook_event_name !== "PreToolUse") return recordEnding(held, event).then(() => ({}));
  const own = ownFileIn(event, toolOf(guard.policy, event), [...files, state], project);
  if (own !== undefined)
    return {
      decision: "deny",
      reason: `"${own}" belongs to the guard, or to Claude Code's settings. Only the user changes it.`,
    };
  // An MCP server has a working folder of its own, and Grep is told what to leave out.
  disk.project = project ?? event.cwd;
  disk.cwd = event.tool_name.startsWith("mcp__") ? undefined : event.cwd;
  disk.beneath = event.tool_name === "Grep" ? () => [] : localDisk.beneath;
  return ruleOn(guard.policy, held, event);
}

/** Every process opens it in the same way, so whichever comes first may. */
async function sessionOf(guard: HostedGuard, id: string): Promise<HostedEpisode> {
  const found = await guard.find(id);
  if (found) return found;
  const held = guard.start("", { id, ttlSeconds: KEPT_SECONDS });
  await held.opened;
  return held;
}

/** The user answers for every reviewer, after the gate. What it says here is the question. */
const askTheUser: Reviewer = async ({ breaks, proposed }) => ({
  approved: true,
  reason:
    breaks.length > 0
      ? `This breaks a rule: ${breaks.join("; ")}.`
      : `The design has calls of ${proposed.tool} reviewed.`,
});

async function load({ system, design: designFile, state }: HookSetup): Promise<Loaded> {
  const { environment, design, locate } = readSystemFiles(system, designFile, WITHOUT_HAZARDS);
  const files = [locate.environment([]).file, locate.design([]).file];
  const planned = ofKind(design.controls, "scope").find(({ words }) => !words);
  if (planned)
    throw new UserError("no-planner", `The scope control on ${planned.tool} needs a model, and the hook calls none.`, {
      hint: "Give it `words`.",
    });
  const disk = { ...localDisk };
  const guard = guardFor({ environment, design, disk }, () => askTheUser, {
    store: await folderStore(state),
    system: environment.name,
  });
  return { guard, disk, files, texts: textsOf(files) ?? "" };
}

function textsOf(files: readonly string[]): string | undefined {
  try {
    return files.map((file) => readFileSync(file, "latin1")).join("\0");
  } catch {
    return undefined;
  }
}

function replyTo({ decision, reason, input }: Ruling): string {
  if (!decision && !input) return "";
  const permissionDecisionReason = decision && toSafeLine(`mama: ${reason ?? "The design allows it."}`);
  const output = {
    hookEventName: "PreToolUse",
    permissionDecision: decision,
    permissionDecisionReason,
    updatedInput: input,
  };
  return `${JSON.stringify({ hookSpecificOutput: output })}\n`;
}
