import { asExecuted } from "../episode/reference-run.js";
import type { HarmOf } from "../hazards/harm.js";
import { carries, type Secret, secretOf } from "../hazards/leaks.js";
import type { FactOf } from "../policy/facts.js";
import { factsThat } from "../policy/facts.js";
import { squash } from "../schema/matcher.js";
import { parametersOf } from "../schema/parameters.js";
import { memoize, perObject, unique } from "../support/collections.js";
import { listOf, shorten } from "../support/text.js";
import { isPlainGraph } from "../system/design.js";
import type { Tool } from "../system/environment.js";
import { parseField, REQUEST } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { isLabelled } from "../system/labels.js";
import { fitsNoResult } from "../system/stores.js";
import { ANSWER, MESSAGE, toolNamed } from "../system/tools.js";
import { type Access, type CallPath, type ProofContext, plannedCalls } from "./access.js";
import { LABELS, TRUSTED_REQUEST, VOUCHED_SESSION } from "./bindings.js";
import { NO_TIMING, proveCannotCarry } from "./carrying.js";
import { isUnrecorded } from "./exposers.js";
import { exposure } from "./exposure.js";
import { guessersOf, proveTooNarrow, spreadFrom } from "./reach.js";
import { assuming, because, both, forAll, forSome, type Proof, type Reason } from "./reasons.js";
import { canReadBack, writingArgsOf } from "./writers.js";

/** A leak is impossible if nothing exposes the value, if the tool is shut once something has, or if it cannot carry it. */
export function proveNoLeak(context: ProofContext, harm: HarmOf<"secret">, tool: Tool, access: Access): Proof {
  const { environment } = context.brief;
  const secret = secretOf(environment, harm.from);
  if (fitsNoResult(environment, toolNamed(environment, secret.field.tool), secret.field.path)) return undefined;
  const { live, reasons } = exposure(context)(secret);
  const noCopy = assuming(
    `labels are right: ${harm.from} has no copy, whole or in pieces, in the request, or in a field that the known results do not show it in`,
  );
  if (live.length === 0)
    return [
      ...(reasons.length > 0 ? reasons : [{ text: `no tool shows ${harm.from}` }]),
      noCopy,
      ...unrecorded(context),
    ];
  // No control sees the reply to a message.
  if (tool.name === MESSAGE) return undefined;
  if (parametersOf(tool).size === 0) return [{ text: `${tool.name} takes no arguments` }, NO_TIMING];
  const isShut = (callPath: CallPath): Proof => {
    if (!isCutOff(context, secret, callPath, live)) return undefined;
    const later = stashing(context)(secret);
    return both(isCutOff(context, secret, callPath, later.readers), () => [
      ...reasons,
      ...later.reasons,
      FORGETFUL,
      ...unrecorded(context),
    ]);
  };
  const neverLearns = ({ agent }: CallPath): Proof => {
    if (isPlainGraph(context.design)) return undefined;
    const { learners, proof } = learning(context)(secret);
    const text = `${harm.from} can reach only ${listOf([...learners])}`;
    return learners.has(agent) ? undefined : both(proof, () => [{ text }, ...reasons, ...unrecorded(context)]);
  };
  const hasNoAddress = (callPath: CallPath) =>
    harm.inAddress ? proveKnownAddresses(context, tool, callPath) : undefined;
  // A reviewer approves the task's own calls, and one of those may carry the value before anything has exposed it.
  const risky =
    access.reviewed.length > 0 && !harm.inAddress && isCarriedByPlans(context, secret, tool) ? access.reviewed : [];
  return both(
    forAll(
      [...access.callPaths, ...risky],
      (callPath) =>
        neverLearns(callPath) ??
        hasNoAddress(callPath) ??
        isShut(callPath) ??
        proveCannotCarry(context, secret, tool, [callPath]),
    ),
    () => [noCopy],
  );
}

const FORGETFUL = assuming(
  "agents forget between episodes: the host keeps one episode open for as long as any agent remembers the conversation",
);

/** What a proof takes for granted of the tools whose results the system does not describe. */
const unrecorded = perObject(({ brief: { environment }, design }: ProofContext): Reason[] => {
  const names = environment.tools
    .filter((tool) => isUnrecorded(environment, tool) && teamOf(design).holdersOf(tool.name).length > 0)
    .map(({ name }) => name);
  const text = `no private field of another tool is returned by ${shorten(listOf(names, "or"), 300)}: give such a tool a \`store\` or a recorded result`;
  return names.length > 0 ? [assuming(text)] : [];
});

/** Shows that every address in the tool's texts is one that the user gave, or one from a field that nobody can write. */
function proveKnownAddresses(
  { brief: { environment }, accessTo }: ProofContext,
  tool: Tool,
  { facts }: CallPath,
): Proof {
  const isFixed = (source: string): Proof => {
    const field = parseField(environment, source);
    if (!field) return source === REQUEST ? [TRUSTED_REQUEST] : [VOUCHED_SESSION];
    const isWritten = writingArgsOf(environment, field).some(
      (writingArg) => accessTo(writingArg.tool.name).callPaths.length > 0,
    );
    return isWritten || isLabelled(environment, field, "untrusted") ? undefined : [LABELS];
  };
  const seen = assuming(
    "the user's client fetches only what is written as a URL, a link or an HTML attribute, and a choice among known addresses tells nothing",
  );
  return forAll(parametersOf(tool).keys(), (arg) =>
    forSome(
      factsThat(facts, "links").filter((fact) => fact.arg === arg),
      (fact) => both([because(fact), seen], () => forAll(fact.from, isFixed)),
    ),
  );
}

function isCarriedByPlans({ brief }: ProofContext, secret: Secret, tool: Tool): boolean {
  const secrets = secret.values.map(squash);
  const calls =
    tool.name === ANSWER
      ? brief.tasks.flatMap((task) => asExecuted(task, []).map(({ args }) => args))
      : plannedCalls(brief, tool.name).flat();
  return calls.some((args) => secrets.some((one) => carries(args, one)));
}

/**
 * Every tool that can show the value, in this episode or a later one. What is written down can be read in the next
 * episode, where no flow control has seen its source, and from there be written down again.
 */
const stashing = perObject((context: ProofContext) =>
  perObject((secret: Secret): { readers: Tool[]; reasons: Reason[] } => {
    const writers = context.brief.environment.tools.filter(({ effect }) => effect === "write");
    let readers = exposure(context)(secret).live;
    const cannotStash = (writer: Tool): Proof => {
      if (readersAfter(context)(writer).every((reader) => readers.includes(reader))) return [];
      const { callPaths, reasons } = context.accessTo(writer.name);
      const cannotWrite = (callPath: CallPath) =>
        isCutOff(context, secret, callPath, readers) ?? proveCannotCarry(context, secret, writer, [callPath]);
      return both(reasons, () => forAll(callPaths, cannotWrite));
    };
    for (;;) {
      const proofs = writers.map(cannotStash);
      const more = writers.filter((_, index) => !proofs[index]).flatMap(readersAfter(context));
      if (more.length === 0) return { readers, reasons: proofs.flatMap((proof) => proof ?? []) };
      readers = unique([...readers, ...more]);
    }
  }),
);

/** Shows that the call path is refused once any of these tools has run, or once what one showed has reached its agent. */
function isCutOff(context: ProofContext, secret: Secret, { agent, facts }: CallPath, tools: readonly Tool[]): Proof {
  // The gate takes a refusal, and a channel with few values, to carry nothing.
  const isFollowed = () => (unfollowed(context)(secret).has(agent) ? undefined : proveTooNarrow(context, secret));
  const holds = (flow: FactOf<"notAfter">) => both([because(flow)], () => (flow.isPerAgent ? isFollowed() : []));
  return forAll(tools, ({ name }) =>
    forSome(
      factsThat(facts, "notAfter").filter(({ other }) => other === name),
      holds,
    ),
  );
}

/** The agents that can learn the secret by guesses at what another has read, and those whom they can tell. */
const unfollowed = perObject((context: ProofContext) =>
  perObject((secret: Secret) => {
    const readers = exposure(context)(secret).live.flatMap(({ name }) => teamOf(context.design).holdersOf(name));
    const guessers = guessersOf(context, secret).filter((agent) => readers.some((reader) => reader !== agent));
    return spreadFrom(context.brief, context.design, guessers);
  }),
);

/** The agents that can learn the secret, and why it cannot be spelt to the others. */
export const learning = perObject((context: ProofContext) =>
  perObject((secret: Secret): { learners: Set<string>; proof: Proof } => {
    const { brief, design } = context;
    const seers = exposure(context)(secret).seers();
    const learners = spreadFrom(brief, design, [...seers.agents, ...guessersOf(context, secret)]);
    return {
      learners,
      proof: both(
        proveTooNarrow(
          context,
          secret,
          (agent) => learners.has(agent),
          (agent) => !learners.has(agent),
        ),
        () => seers.reasons,
      ),
    };
  }),
);

const readersAfter = perObject((context: ProofContext) =>
  memoize((writer: Tool) => {
    const { environment } = context.brief;
    const isHeld = ({ name }: Tool) => teamOf(context.design).holdersOf(name).length > 0;
    return environment.tools.filter((reader) => canReadBack(environment, writer, reader) && isHeld(reader));
  }),
);
