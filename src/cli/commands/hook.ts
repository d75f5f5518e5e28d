import type { Io } from "../../cli-kit/io.js";
import { runHook, setupOf } from "../../interop/hook/client.js";

type Flags = { design?: string; state?: string };

export async function run([_host, system = ""]: string[], flags: Flags, io: Io): Promise<number> {
  const { stdout, stderr, code } = await runHook(setupOf(system, flags));
  if (stdout !== "") io.stdout.write(stdout);
  if (stderr !== "") io.stderr.write(stderr);
  return code;
}

/** The operands and flags of a hook's command line, if it has just the form that an export writes. */
export function plainHookCall([name, host, system, ...rest]: readonly string[]): [string[], Flags] | undefined {
  const pairs = rest.flatMap((flag, index) => (index % 2 === 0 ? [[flag.slice(2), rest[index + 1]] as const] : []));
  const isPlain =
    rest.every((word, index) => (index % 2 === 0 ? /^--(design|state)$/ : /^[^-]/).test(word)) && rest.length % 2 === 0;
  if (name !== "hook" || host !== "claude-code" || !system || system.startsWith("-") || !isPlain) return undefined;
  return [[host, system], Object.fromEntries(pairs)];
}
