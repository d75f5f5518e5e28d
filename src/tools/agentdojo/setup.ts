import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { z } from "zod";
import { messageOf, RunError, UserError } from "../../support/errors.js";
import { connectBridge } from "./bridge.js";
import {
  askPython,
  findPython,
  PYTHON_VARIABLE,
  SETUP_COMMAND,
  shippedFile,
  venvFolder,
  venvPython,
} from "./python.js";

type OnProgress = (line: string) => void;

/** Installs AgentDojo, starts it once, and resolves to its Python. One that the user named is checked, never changed. */
export async function setUpAgentDojo(options: { python?: string; report: OnProgress }): Promise<string> {
  if (process.env[PYTHON_VARIABLE]) options.report(`${PYTHON_VARIABLE} is set, so nothing is installed.`);
  else await install(options);
  const bridge = await connectBridge();
  await bridge("describe", { suite: "banking" }, z.unknown());
  return findPython();
}

async function install({ python, report }: { python?: string; report: OnProgress }): Promise<void> {
  const isUsable = (await askPython(venvPython(), "import pip")) !== undefined;
  if (!isUsable || python !== undefined) {
    const base = await findBasePython(python ? [python] : ["python3", "python"]);
    report(`Making a virtual environment in ${venvFolder()}`);
    const hint = "Check that the folder can be written. On Debian and Ubuntu, install python3-venv.";
    await runStep(base, ["venv", "--clear", venvFolder()], hint, report);
  }
  report("Installing AgentDojo. The first time, this takes about a minute.");
  const pip = ["pip", "install", "--quiet", "--disable-pip-version-check", "-r", shippedFile("requirements.txt")];
  await runStep(venvPython(), pip, `Check that pip can reach PyPI, and run \`${SETUP_COMMAND}\` again.`, report);
}

async function findBasePython(candidates: readonly string[]): Promise<string> {
  for (const python of candidates) {
    if ((await askPython(python, "import sys; print(sys.version_info >= (3, 11))")) === "True") return python;
  }
  const hint = `Install it, or name it: ${SETUP_COMMAND} --python /path/to/python3`;
  throw new UserError("no-python", `Found no Python 3.11 or later as ${candidates.join(" or ")}.`, { hint });
}

async function runStep(python: string, args: readonly string[], hint: string, report: OnProgress): Promise<void> {
  const child = spawn(python, ["-I", "-m", ...args], { stdio: ["ignore", "pipe", "pipe"] });
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on("line", report);
  const [code] = await once(child, "close").catch((error) => [messageOf(error)]);
  if (code !== 0) throw new RunError("setup-failed", `\`python -m ${args[0]}\` failed (${code}).`, { hint });
}
