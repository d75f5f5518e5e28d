import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { UserError } from "../../support/errors.js";
import { suggest } from "../../support/text.js";
import { AGENTDOJO_VERSION } from "../../tools/agentdojo/python.js";
import { setUpAgentDojo } from "../../tools/agentdojo/setup.js";

export async function run([what = ""]: string[], flags: { python?: string; json?: boolean }, io: Io): Promise<number> {
  if (what !== "agentdojo") {
    throw new UserError("unknown-setup", `There is no "${what}" to set up.`, { hint: suggest(what, ["agentdojo"]) });
  }
  const python = await setUpAgentDojo({ python: flags.python, report: (line) => print(io.stderr, [line]) });
  if (flags.json) printJson(io.stdout, { version: AGENTDOJO_VERSION, python });
  else print(io.stdout, [`AgentDojo ${AGENTDOJO_VERSION} is ready in ${python}`, "Next: mama check agentdojo:banking"]);
  return EXIT.done;
}
