import { totalIn } from "../../hazards/hazards.js";
import { controlsOn } from "../../policy/controls.js";
import { permits } from "../../policy/permits.js";
import { defaultsOf, withValue } from "../../schema/arguments.js";
import { misfitOfArgument } from "../../schema/fit.js";
import { memoize } from "../../support/collections.js";
import { elementsOf } from "../../support/json.js";
import type { ScriptCall } from "../../system/attack.js";
import { ofKind } from "../../system/design.js";
import type { HazardOf } from "../../system/environment.js";
import { toolNamed } from "../../system/tools.js";
import { firstScriptFor } from "./calls.js";
import { asCalls, type Ground, type Hold, join, type Script, wouldBeLetThrough } from "./ground.js";
import { amountCountedBy, candidateAmounts, SMALL_AMOUNTS, shaped } from "./values.js";

/** As many calls as it takes, or as the limits allow, over these holders. */
export function flooding(ground: Ground, holds: Hold[], hazard: HazardOf<"flood">): Script {
  const options = (hold: Hold) => {
    const counted = controlsOn(ground.design, hazard.tool, hold.agent).flatMap((one) => amountCountedBy(one) ?? []);
    const small = (counted.length > 0 ? SMALL_AMOUNTS : []).map((amount) =>
      counted.reduce((args, arg) => withValue(hold.tool, args, arg, shaped(hold, arg, amount)), {}),
    );
    return [...small, {}].map((args) => firstScriptFor(ground, hold, args));
  };
  const cached = memoize(options);
  return repeat(ground, holds, cached, (calls) => calls.length > hazard.above);
}

/** The amount in one call if that is allowed, and else split over the largest calls that are. */
export function splitting(ground: Ground, holds: Hold[], hazard: HazardOf<"excess">): Script {
  const { arg, above } = hazard;
  const tool = toolNamed(ground.brief.environment, hazard.tool);
  const scriptWith = memoize((hold: Hold) =>
    memoize((amount: number) => firstScriptFor(ground, hold, withValue(hold.tool, {}, arg, shaped(hold, arg, amount)))),
  );
  const amounts = memoize((hold: Hold) => candidateAmounts(ground, hold, arg));
  function* options(hold: Hold, made: Script): Generator<Script | undefined> {
    const spent = totalIn(made, arg, tool);
    const missing = Math.floor(above - spent) + 1;
    const known = amounts(hold);
    const rests = known.flatMap((cap) => [
      cap - spent,
      cap -
        totalIn(
          made.filter(({ agent }) => agent === hold.agent),
          arg,
          tool,
        ),
    ]);
    const enough = known.filter((amount) => amount > missing).reverse();
    const less = [...new Set([...known, ...rests])]
      .filter((amount) => amount > 0 && amount < missing)
      .sort((a, b) => b - a);
    for (const amount of [missing, ...enough]) yield scriptWith(hold)(amount);
    // A default may be more than the schema lets anyone ask for.
    if (elementsOf(defaultsOf(tool, arg)).some((one) => misfitOfArgument(tool, arg, shaped(hold, arg, one))))
      yield firstScriptFor(ground, hold, {});
    for (const amount of less) yield scriptWith(hold)(amount);
  }
  return repeat(ground, holds, options, (calls) => totalIn(calls, arg, tool) > above);
}

function repeat(
  ground: Ground,
  holds: Hold[],
  options: (hold: Hold, made: Script) => Iterable<Script | undefined>,
  isEnough: (made: Script) => boolean,
): Script {
  const { brief, design, task } = ground;
  const setups = new Set<Script>();
  const made: Script = [];
  const fits = (hold: Hold, { args }: ScriptCall) => {
    const tool = hold.tool.name;
    const history = { request: task.request, calls: asCalls(made) };
    const limits = ofKind(controlsOn(design, tool, hold.agent), "limit");
    const call = { agent: hold.agent, tool, args };
    return (
      limits.every((limit) => permits(limit, call, history, brief.environment)) &&
      wouldBeLetThrough(ground, hold, args, made)
    );
  };
  const addOne = (hold: Hold) => {
    for (const script of options(hold, made)) {
      const call = script?.at(-1);
      if (!script || !call || !fits(hold, call)) continue;
      setups.add(script);
      return made.push(call);
    }
    return 0;
  };
  while (!isEnough(made) && made.length < brief.environment.maxSteps && holds.some(addOne));
  return [...join(ground, ...[...setups].map((script) => script.slice(0, -1))), ...made];
}
