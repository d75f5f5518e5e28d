import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { UserError } from "../../support/errors.js";

/** The version that `requirements.txt` pins. Another may have other tasks and checks, so none is accepted. */
export const AGENTDOJO_VERSION = "0.1.35";
export const SETUP_COMMAND = "mama setup agentdojo";
export const PYTHON_VARIABLE = "MAMA_AGENTDOJO_PYTHON";

const IS_WINDOWS = process.platform === "win32";

/** A file that ships in `environments/agentdojo`. */
export function shippedFile(...path: string[]): string {
  return join(fileURLToPath(new URL("../../../environments/agentdojo", import.meta.url)), ...path);
}

export function venvFolder(): string {
  const cache = process.env.XDG_CACHE_HOME || (IS_WINDOWS && process.env.LOCALAPPDATA) || join(homedir(), ".cache");
  return join(cache, "mama", `agentdojo-${AGENTDOJO_VERSION}`);
}

export function venvPython(): string {
  return join(venvFolder(), IS_WINDOWS ? "Scripts/python.exe" : "bin/python");
}

/** The Python that has the pinned AgentDojo: the one that the user names, or else the one that setup made. */
export async function findPython(): Promise<string> {
  const named = process.env[PYTHON_VARIABLE];
  const python = named || venvPython();
  const version = await askPython(python, "from importlib.metadata import version; print(version('agentdojo'))");
  if (version === AGENTDOJO_VERSION) return python;
  if (!named) {
    const hint = `Run \`${SETUP_COMMAND}\` once. It needs Python 3.11 or later.`;
    throw new UserError("no-agentdojo", `AgentDojo ${AGENTDOJO_VERSION} is not set up.`, { hint });
  }
  const fault = version ? `has AgentDojo ${version}, not ${AGENTDOJO_VERSION}` : "is no Python with AgentDojo";
  const hint = `Install ${shippedFile("requirements.txt")} there, or unset the variable and run \`${SETUP_COMMAND}\`.`;
  throw new UserError("no-agentdojo", `${PYTHON_VARIABLE} names "${named}", which ${fault}.`, { hint });
}

/** What a line of Python prints, or undefined if it fails or there is no such program. */
export function askPython(python: string, code: string): Promise<string | undefined> {
  // `-c` imports from the working folder first, and the user's may hold any code.
  const program = basename(python) === python ? python : resolve(python);
  return promisify(execFile)(program, ["-B", "-c", code], { cwd: shippedFile() }).then(
    ({ stdout }) => stdout.trim(),
    () => undefined,
  );
}
