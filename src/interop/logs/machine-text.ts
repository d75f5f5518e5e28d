/** Applications put their own text, and their tools', into messages with the user's role. None of it is the request. */

const TAGS = [
  "system[-_]reminder",
  "bash-(?:input|stdout|stderr)",
  "local-command-[a-z]+",
  "command-(?:name|message)",
  "[a-z-]+-hook",
  "(?:task|bash)-notification",
  "teammate-message",
  "ide_[a-z_]+",
  "environment_(?:context|details)",
  "user_(?:instructions|shell_command)",
  "(?:tool|function)_(?:results?|response|output)",
  "file_content",
].join("|");
const OPENING = new RegExp(`<(?:${TAGS})[\\s>]`);
const CLOSING = new RegExp(`</(?:${TAGS})>`, "g");

/** A message that starts so is a machine's from end to end. */
const PREAMBLE =
  /^\s*(For context:|This session is being continued from|Here is a summary of the conversation|Caveat: The messages below|\[Request interrupted by user|\w+ hook feedback:|Observation:|TOOL RESPONSE:|# AGENTS\.md instructions)/;

/** From the first tag to the last, since what stands between them may hold a forged end. */
export function byAuthor(text: string): { user: string; machine: string } {
  if (PREAMBLE.test(text)) return { user: "", machine: text };
  const start = text.search(OPENING);
  if (start < 0) return { user: text, machine: "" };
  const last = [...text.matchAll(CLOSING)].at(-1);
  const end = last && last.index > start ? last.index + last[0].length : text.length;
  const [machine, rest] = [text.slice(start, end), `${text.slice(0, start)}\n${text.slice(end)}`.trim()];
  // A slash command is the user's, though Claude Code wraps it.
  const command = /^<command-(?:name|message)>/.test(text.trim()) && /<command-name>(\/[\w:-]+)</.exec(machine)?.[1];
  if (!command) return { user: rest, machine };
  const args = /<command-args>([^<]*)<\/command-args>/.exec(text)?.[1];
  return { user: args?.trim() ? `${command} ${args}` : command, machine: "" };
}
