import type { Brief } from "../hazards/brief.js";
import type { HarmOf } from "../hazards/harm.js";
import { isSerial, knownLookups, ownership, passesOwnership } from "../hazards/ownership.js";
import type { Fact } from "../policy/facts.js";
import { bindingsIn, factsThat } from "../policy/facts.js";
import { valuesOf } from "../schema/arguments.js";
import { isSingle, shapeOf } from "../schema/parameters.js";
import { pathOf } from "../schema/paths.js";
import { isWithin, placeOf } from "../schema/places.js";
import { rowsAlong } from "../schema/rows.js";
import { memoize, perObject, unique } from "../support/collections.js";
import { canonical, elementsOf, leavesOf } from "../support/json.js";
import { listOf } from "../support/text.js";
import type { Environment, Tool } from "../system/environment.js";
import type { Field } from "../system/fields.js";
import { parseField, sessionNameIn, sourceName } from "../system/fields.js";
import { isLabelled } from "../system/labels.js";
import { argsWithRole, rolesOf } from "../system/roles.js";
import { dataBehind, fitsNoResult, hasOwner } from "../system/stores.js";
import { isCall } from "../system/task.js";
import { toolNamed } from "../system/tools.js";
import type { CallPath, ProofContext } from "./access.js";
import { hasMisplacedLabel, LABELS, VOUCHED_SESSION } from "./bindings.js";
import { lemmasOf } from "./lemmas.js";
import { ownerChangersOf, writersInto } from "./ownership-writers.js";
import type { Proof } from "./reasons.js";
import { assuming, because, both, forAll, forSome } from "./reasons.js";

const NO_CLASH = assuming(
  "each source of a numbered id holds ids of that kind only: member 7 need not be the owner of order 7",
);

/** Shows that a tool neither changes nor shows a record that is not the session's, on these call paths. */
export function proveOwn(
  context: ProofContext,
  tool: Tool,
  { arg }: HarmOf<"foreign">,
  callPaths: readonly CallPath[],
): Proof {
  const { environment } = context.brief;
  const lemmas = lemmasOf(proveOwnField, sourceName);

  function isOwnSource(source: string): Proof {
    if (sessionNameIn(environment, source) !== undefined) return [VOUCHED_SESSION];
    const field = parseField(environment, source);
    return field && lemmas.cite(field);
  }

  function isBound(tool: Tool, arg: string, { facts }: CallPath): Proof {
    const binds = (fact: Fact) =>
      forSome(
        bindingsIn(fact).filter((binding) => isWithin(tool, arg, binding.arg)),
        ({ from }) =>
          both([because(fact), ...(isNumbered(context.brief)(tool)(arg) ? [NO_CLASH] : [])], () =>
            forAll(from, isOwnSource),
          ),
      );
    return forSome(facts, binds);
  }

  /** The gate refuses a call that leaves out all of a tool's `own` arguments, but knows nothing of other ones. */
  function isNamed(tool: Tool, arg: string, callPath: CallPath): Proof {
    const isThere =
      rolesOf(tool).get(arg) === "own" || (placeOf(tool, arg)?.required === true && isSingle(shapeOf(tool, arg)));
    return isThere ? isBound(tool, arg, callPath) : undefined;
  }

  /** A customer who can set the owner of any record can first make another's record her own. */
  function showsOwnOnly(tool: Tool, callPath: CallPath, args?: string[]): Proof {
    return both(showsOwnNow(tool, callPath, args), () =>
      forAll(ownerChangersOf(environment, tool), ({ tool: writer, arg }) => {
        const access = context.accessTo(writer.name);
        return both(access.reasons, () => forAll(access.callPaths, (its) => isNamed(writer, arg, its)));
      }),
    );
  }

  function showsOwnNow(tool: Tool, callPath: CallPath, args = argsWithRole(tool, "own")): Proof {
    const byArguments = () => (args.length > 0 ? forAll(args, (arg) => isNamed(tool, arg, callPath)) : undefined);
    if (factsThat(callPath.facts, "hidden").some(({ path }) => path === ""))
      return factsThat(callPath.facts, "hidden").map(because);
    // A write that no task shows has no rows to hold its `owner` to, so it is judged as one without that label.
    const isUnseenWrite = tool.effect === "write" && !tool.sandbox && knownLookups(environment, tool).length === 0;
    if (tool.owner === undefined || (isUnseenWrite && factsThat(callPath.facts, "filtered").length === 0))
      return both(byArguments(), () => [
        assuming(`${tool.name} returns only the records that its ${listOf(args)} names`),
      ]);
    const owner = { tool: tool.name, path: pathOf(tool.owner) };
    const filters = factsThat(callPath.facts, "filtered").filter(({ path }) => path === owner.path);
    const isSound = !isLabelled(environment, owner, "untrusted") && !fitsNoResult(environment, tool, owner.path);
    const byFilter = forSome(isSound ? filters : [], (fact) =>
      both(
        [
          because(fact),
          assuming(`all that ${tool.name} shows in a row belongs to its ${tool.owner === "*" ? "value" : tool.owner}`),
          ...(hasEnvelope(environment, tool)
            ? [assuming(`what ${tool.name} shows beside its rows is nobody else's`)]
            : []),
          LABELS,
        ],
        () => forAll(fact.from, isOwnSource),
      ),
    );
    return (
      byFilter ??
      both(byArguments(), () =>
        findsOwnRows(context.brief)(tool)
          ? [
              assuming(
                `asked for an own ${listOf(args)}, ${tool.name} returns own records only, as it does in the known data`,
              ),
            ]
          : undefined,
      )
    );
  }

  function proveOwnField(field: Field): Proof {
    const reader = toolNamed(environment, field.tool);
    const { callPaths, reviewed, reasons } = context.accessTo(field.tool);
    if (callPaths.length + reviewed.length === 0) return reasons;
    if (isLabelled(environment, field, "untrusted") || hasMisplacedLabel(environment, reader) || !hasOwner(reader))
      return undefined;
    const isOwner =
      reader.owner !== undefined && pathOf(reader.owner) === field.path && !hasSharedRows(environment, reader);
    if (!isOwner && !passesOwnership(reader, field.path)) return undefined;
    const passes =
      isOwner || reader.owns
        ? []
        : [
            assuming(
              `what ${sourceName(field)} holds belongs to the record's owner: list such fields under the tool's \`owns\``,
            ),
          ];
    const { likely, unlikely } = writersInto(environment, field);
    const held = unique(unlikely.map(({ tool }) => tool.name)).filter(
      (name) => context.accessTo(name).callPaths.length > 0,
    );
    const aside =
      held.length === 0
        ? []
        : [assuming(`an argument of a write that states no \`writes\` reaches only fields with a like name`)];
    return both(
      forAll([...callPaths, ...reviewed], (callPath) => showsOwnOnly(reader, callPath)),
      () =>
        both([...reasons, LABELS, ...passes, ...aside], () =>
          forAll(likely, ({ tool, arg }) => {
            const access = context.accessTo(tool.name);
            return both(access.reasons, () => forAll(access.callPaths, (callPath) => isBound(tool, arg, callPath)));
          }),
        ),
    );
  }

  const isWrite = tool.effect === "write" && arg !== undefined;
  const args = arg === undefined ? [] : tool.owner === undefined ? [arg] : unique([arg, ...argsWithRole(tool, "own")]);
  // Fields may vouch for each other in a circle: only the session's values can enter it.
  return lemmas.settle(() =>
    forAll(callPaths, (callPath) => (isWrite ? isNamed(tool, arg, callPath) : showsOwnOnly(tool, callPath, args))),
  );
}

/** Whether a plan gives this argument a serial number, which a record of another kind may have too. */
const isNumbered = perObject(({ tasks }: Brief) =>
  perObject((tool: Tool) =>
    memoize((arg: string) =>
      tasks
        .flatMap(({ plan = [] }) => plan.filter(isCall))
        .some(({ call, args }) => call === tool.name && leavesOf(valuesOf(tool, args, arg)).some(isSerial)),
    ),
  ),
);

/** Whether its rows stand in a list or a map inside the result, where a filter does not judge what is around them. */
function hasEnvelope(environment: Environment, tool: Tool): boolean {
  return dataBehind(environment, tool).some((result) =>
    rowsAlong(result, pathOf(tool.owner ?? "")).some(({ row }) => !elementsOf(result).includes(row)),
  );
}

/** A row with several owners is own if one of them is, and that does not make the others own. */
function hasSharedRows(environment: Environment, tool: Tool): boolean {
  return dataBehind(environment, tool).some((result) =>
    rowsAlong(result, pathOf(tool.owner ?? "")).some(({ field }) => field.length > 1),
  );
}

/** Whether, for every session, the known calls with own arguments return own rows. */
const findsOwnRows = perObject(({ environment, tasks }: Brief) =>
  memoize((tool: Tool) => {
    const lookups = knownLookups(environment, tool).map(({ args, result }) => ({
      asked: leavesOf(argsWithRole(tool, "own").flatMap((arg) => valuesOf(tool, args, arg))),
      rows: rowsAlong(result ?? null, pathOf(tool.owner ?? "")),
    }));
    // A search's rows cannot be told from its arguments.
    if (lookups.length === 0 || lookups.some(({ asked }) => asked.length === 0)) return false;
    return unique(tasks, ({ session }) => canonical(session ?? {})).every((task) => {
      const { has } = ownership(environment, task);
      return lookups.every(({ asked, rows }) => !asked.every(has) || rows.every(({ field }) => field.some(has)));
    });
  }),
);
