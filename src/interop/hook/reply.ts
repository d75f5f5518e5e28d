/** What the hook's process prints, and how it ends. */
export type HookReply = { stdout: string; stderr: string; code: 0 | 2 };

/** Claude Code takes the exit code 2 for a refusal, and any other for leave to go on. */
export function failed(...lines: string[]): HookReply {
  return {
    stdout: "",
    stderr: `${["The mama hook could not decide, so it refuses.", ...lines].join("\n")}\n`,
    code: 2,
  };
}
