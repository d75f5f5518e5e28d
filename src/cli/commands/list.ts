import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { readSystem } from "../../hazards/load.js";
import { builtInSystems, builtInVariants } from "../../policy/load.js";
import { table } from "../../ui/format.js";

export async function run(_operands: string[], { json }: { json?: boolean }, io: Io): Promise<number> {
  const systems = [...builtInSystems(), ...builtInVariants()].sort().map((name) => {
    const { environment, design } = readSystem(name);
    const { description, tools, tasks } = environment;
    return {
      name,
      agents: design.agents.length,
      tools: tools.length,
      tasks: tasks.length,
      description: name.includes(":") ? "The same work, by a team in a group chat." : description.trim(),
    };
  });
  if (json) printJson(io.stdout, { systems });
  else
    print(
      io.stdout,
      table([
        ["system", "agents", "tools", "tasks", ""],
        ...systems.map((system) => Object.values(system).map(String)),
      ]),
    );
  return EXIT.done;
}
