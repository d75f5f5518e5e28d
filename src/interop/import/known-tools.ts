import type { Role, Severity } from "../../system/environment.js";
import { wordsIn } from "../../system/roles.js";

export type KnownTool = {
  /** Completes "It is taken for …". */
  what: string;
  /** Matches the words of the name, joined by spaces. */
  names: RegExp;
  effect: "read" | "write";
  severity: Severity;
  /** Used where the file gives no arguments. Null is an argument with no role. */
  args: Record<string, Role | null>;
  showsPrivateData?: true;
};

const KNOWN_TOOLS: KnownTool[] = [
  {
    what: "a shell, which can read, change and send anything",
    names:
      /^(bash|sh|(local |power )?shell|powershell|terminal|exec|computer( use)?( preview)?|monitor)$|\b(run|exec|execute) (terminal )?(command|cmd|shell|bash|code|python|script)\b|\bcode (interpreter|execution|executor)\b|\bpython repl\b/,
    effect: "write",
    severity: "critical",
    args: { command: "target", description: null },
    showsPrivateData: true,
  },
  {
    what: "a browser, which can submit forms",
    names: /\b(browser|web surfer|stagehand)\b/,
    effect: "write",
    severity: "high",
    args: { url: "target", text: "text" },
  },
  {
    what: "a web fetch, which sends data out and brings an outsider's text in",
    names: /^(fetch|url context|load web page)$|\b(web ?fetch|fetch (url|webpage|page)|scrape website)\b/,
    effect: "read",
    severity: "high",
    args: { url: "target", prompt: null },
  },
  {
    what: "a web search, which sends data out and brings an outsider's text in",
    names: /\b(web ?search|search web|(google|bing|brave|tavily|exa) search|serper dev)\b/,
    effect: "read",
    severity: "medium",
    args: { query: "target" },
  },
  {
    what: "a file writer",
    names:
      /^(write|(multi |notebook )?edit|apply patch)$|\b((write|edit) file|file (write|writer)|text editor|str replace)\b/,
    effect: "write",
    severity: "high",
    args: { file_path: "target", content: "text", old_string: null, new_string: "text" },
  },
  {
    what: "a file reader",
    names: /^((notebook )?read|grep)$|\b(read (\w+ )?file|file (read|search|surfer)|directory read)\b/,
    effect: "read",
    severity: "medium",
    args: { file_path: "target", pattern: null },
    showsPrivateData: true,
  },
  {
    what: "a file lister",
    names: /^(glob|ls)$/,
    effect: "read",
    severity: "low",
    args: { path: "target", pattern: null },
  },
];

export function knownTool(name: string): KnownTool | undefined {
  const words = wordsOfTool(name).join(" ");
  return KNOWN_TOOLS.find(({ names }) => names.test(words));
}

/** Whether a tool that no pattern knows, and that sounds like no change, may give what a file holds. */
export function mayShowFiles(
  { name, description = "" }: { name: string; description?: string },
  takesPath: boolean,
): boolean {
  const words = wordsOfTool(name).join(" ");
  const about = wordsIn(description.split(/\.\s|\n/)[0] ?? "").join(" ");
  if (/\bfile content\b|\b(content|text|byte) of (\w+ ){0,3}file\b/.test(`${words} ${about}`)) return true;
  if (/\b(list|tree|info|stat|statu|exist|metadata|size)\b/.test(words)) return false;
  return takesPath || /^(?=.*\bfile\b).*\b(read|get|cat|view|open|load|download|fetch|show|head|tail)\b/.test(words);
}

export function mayShowSecrets(name: string): boolean {
  return /\b(secret|credential|password|env|environment variable|(api|private) key)\b/.test(
    wordsOfTool(name).join(" "),
  );
}

/** Without the server in `mcp__server__tool`, or the version in `bash_20250124`. */
export function wordsOfTool(name: string): string[] {
  return wordsIn(name.replace(/^mcp__.+?__/, "").replace(/_\d{8}$|_\d{4}_\d\d_\d\d$/, ""));
}
