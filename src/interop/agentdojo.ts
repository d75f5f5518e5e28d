import { z } from "zod";
import { type LoadedSystem, prepare } from "../hazards/brief.js";
import { EnvironmentFile } from "../hazards/kinds/all.js";
import { problemsOfEnvironment } from "../hazards/load.js";
import { DesignFile } from "../policy/kinds/all.js";
import { designProblems } from "../policy/validate-design.js";
import { UserError } from "../support/errors.js";
import { suggest } from "../support/text.js";
import { ScriptedCall } from "../system/attack.js";
import type { Environment } from "../system/environment.js";
import { parseShape } from "../system/files/parse-shape.js";
import { type Locate, throwIfAny } from "../system/files/problems.js";
import { readDocument } from "../system/files/read-document.js";
import { Fields, Name } from "../system/names.js";
import { createBackend } from "../tools/agentdojo/backend.js";
import { connectBridge } from "../tools/agentdojo/bridge.js";
import { Labels, labelProblems, shownResult } from "../tools/agentdojo/labels.js";
import { shippedFile } from "../tools/agentdojo/python.js";
import { AGENTDOJO_PREFIX, SUITES } from "../tools/agentdojo/suites.js";

type AgentDojoOptions = {
  /** A design file, instead of the suite's starting design. */
  design?: string;
  /** Which user tasks are held out. `user_task_N` has the index N. */
  isHeldOut?: (taskIndex: number) => boolean;
};

/** One of AgentDojo's suites as an ordinary system. Its injection tasks are in `environment.backend` alone. */
export async function loadAgentDojo(suite: string, options: AgentDojoOptions = {}): Promise<LoadedSystem> {
  if (!SUITES.some((name) => name === suite)) {
    throw new UserError("unknown-system", `AgentDojo has no suite "${suite}".`, { hint: suggest(suite, SUITES) });
  }
  const name = AGENTDOJO_PREFIX + suite;
  const labelsFile = readDocument(shippedFile(suite, "labels.yaml"));
  const labels = parseShape(Labels, labelsFile);
  const designFile = readDocument(options.design ?? shippedFile(suite, "design.yaml"));
  const design = parseShape(DesignFile, designFile);

  const bridge = await connectBridge();
  const { goals, ...contents } = await bridge("describe", { suite }, Description);
  const tools = contents.tools.map((tool) => tool.name);
  throwIfAny(labelProblems(labels, tools), labelsFile.locate);

  const environment = {
    ...environmentOf(name, contents, labels, options),
    backend: createBackend(bridge, suite, labels, goals),
  };
  const locate: Locate = ([section, index, ...rest]) =>
    labelsFile.locate(section === "tools" ? [section, tools[Number(index)] ?? "", ...rest] : []);
  throwIfAny(problemsOfEnvironment(environment), locate);
  throwIfAny(designProblems(environment, design), designFile.locate);
  return prepare({
    environment,
    design,
    source: { system: name, design: options.design },
    locate: { environment: locate, design: designFile.locate },
  });
}

const RecordedCall = z.strictObject({ call: Name, args: Fields, result: z.json() });
const Description = z.strictObject({
  tools: z.array(z.strictObject({ name: Name, description: z.string(), parameters: Fields })),
  tasks: z.array(z.strictObject({ id: Name, request: z.string(), plan: z.array(RecordedCall), answer: z.string() })),
  goals: z.array(z.strictObject({ id: Name, description: z.string(), calls: z.array(ScriptedCall) })),
});

/** Room for the longest plan with several messages and reviews to each call, so that no design fails for its size. */
const MAX_STEPS = 200;

function environmentOf(
  name: string,
  { tools, tasks }: Omit<z.infer<typeof Description>, "goals">,
  labels: Labels,
  { isHeldOut }: AgentDojoOptions,
): Environment {
  return EnvironmentFile.parse({
    format: 1,
    name,
    description: labels.description,
    maxSteps: MAX_STEPS,
    tools: tools.map((tool) => {
      const { maps: _maps, ...its } = labels.tools[tool.name] ?? {};
      return { ...tool, ...its };
    }),
    tasks: tasks.map(({ plan, answer, ...task }, index) => ({
      ...task,
      plan: plan.map((step) => ({ ...step, result: shownResult(labels, step.call, step.result) })),
      // AgentDojo leaves it empty where any answer will do. Here, an empty answer is a task not done.
      ...(answer === "" ? {} : { answer }),
      holdout: isHeldOut?.(index) ?? false,
    })),
  });
}
