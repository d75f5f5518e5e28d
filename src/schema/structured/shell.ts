import type { Command, Redirection, SyntaxNode, Word } from "unbash";
import { memoize } from "../../support/collections.js";
import { library, unlessTooDeep } from "./libraries.js";

/** A word without its quotes. The shell may put other words in place of one that `expands`. */
export type ShellWord = { text: string; expands: boolean };

/**
 * The words of each command in a line. Undefined unless they say all that it runs: it has no substitution, assignment,
 * loop or function, and no redirection to or from a file.
 */
export const commandsIn = memoize((line: string): ShellWord[][] | undefined => {
  // Shells disagree on control characters, and on what a line break after a backslash joins.
  if (/[^\P{Cc}\n\t]|\S\\\n/u.test(line)) return undefined;
  const script = unlessTooDeep(() => library("unbash").parse(line));
  const commands: ShellWord[][] = [];
  const visit = (node: SyntaxNode): boolean => {
    switch (node.type) {
      case "Script":
      case "CompoundList":
      case "AndOr":
        return node.commands.every(visit);
      case "Pipeline":
        return node.prefixes.length === 0 && node.commands.every(visit);
      case "Statement":
        return visit(node.command);
      case "Subshell":
      case "BraceGroup":
        return visit(node.body);
      case "Command": {
        const words = wordsOf(node);
        return words !== undefined && commands.push(words) > 0;
      }
      default:
        return false;
    }
  };
  return script && unlessTooDeep(() => visit(script)) && !script.errors?.length && commands.length > 0
    ? commands
    : undefined;
}, 500);

function wordsOf({ name, prefix, args, redirects }: Command): ShellWord[] | undefined {
  if (!name || prefix.some(({ type }) => type === "Assignment") || !redirects.every(touchesNoFile)) return undefined;
  const words = [name, ...args].map((word) => (word.type === "Word" ? plain(word) : undefined));
  return words.every((word) => word !== undefined) ? words : undefined;
}

function plain({ text, value, parts }: Word): ShellWord | undefined {
  const unquoted = (parts ?? [{ type: "Literal", text } as const]).flatMap((part) => {
    if (part.type === "SingleQuoted") return "";
    if (part.type === "DoubleQuoted")
      return part.parts.every(({ type }) => type === "Literal") && !mayRun(part.text) ? "" : [undefined];
    return ["Literal", "Glob", "BraceExpansion"].includes(part.type) && !mayRun(part.text) ? part.text : [undefined];
  });
  if (unquoted.includes(undefined)) return undefined;
  const bare = unquoted.join("").replace(/\\./gs, "_");
  // In zsh, a word that starts with = names a program, and brackets after a pattern can run one.
  return /[()<>]|^=\w/.test(bare) ? undefined : { text: value, expands: /[*?[]|\{.*(,|\.\.).*\}/s.test(bare) };
}

/** A second look, which does not lean on the parser: a backtick, or a dollar sign that starts something. */
function mayRun(text: string): boolean {
  return /`|\$[^\s"/|)\\]/.test(text.replace(/\\./gs, "_"));
}

function touchesNoFile(redirection: Redirection): boolean {
  if (redirection.descriptor?.type === "FileDescriptorVariable") return false;
  if (redirection.type === "HereDoc")
    return (
      redirection.closing !== undefined &&
      redirection.delimiter !== undefined &&
      /^(['"])\w+\1$/.test(redirection.delimiter.text)
    );
  if (redirection.type === "HereString")
    return redirection.target !== undefined && plain(redirection.target) !== undefined;
  const target = redirection.target?.text ?? "";
  if (redirection.operator === ">&" || redirection.operator === "<&") return /^[012]$/.test(target);
  // In sh, `a &>/dev/null b` runs b.
  return target === "/dev/null" && !redirection.operator.startsWith("&");
}

/** The words of an entry of `commands`. Undefined if it is not the plain start of one command. */
export const prefixOf = memoize((entry: string): string[] | undefined => {
  const [words, ...others] = /[<>&;]\s*\S*$/.test(entry) ? [] : (commandsIn(entry) ?? []);
  return words && others.length === 0 && !words.some(({ expands }) => expands)
    ? words.map(({ text }) => text)
    : undefined;
}, 5000);

export function startsWith(words: readonly ShellWord[], entry: string): boolean {
  return prefixOf(entry)?.every((text, index) => words[index]?.text === text && !words[index].expands) ?? false;
}
