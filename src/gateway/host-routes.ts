import type { IncomingMessage, ServerResponse } from "node:http";
import { z } from "zod";
import type { Guarded } from "../guard/episode.js";
import type { GuardedEpisode, HostedGuard } from "../guard/guard.js";
import type { CallStatus } from "../guard/proposals.js";
import type { UserTurn } from "../policy/history.js";
import { type ObjectionKind, PROBLEMS } from "../policy/objection.js";
import { messageOf } from "../support/errors.js";
import { isObject, type JsonObject } from "../support/json.js";
import { teamOf } from "../system/graph.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import { MAX_MESSAGE_BYTES } from "../tools/mcp/lines.js";
import type { Episodes } from "./episodes.js";
import { departureOf, HttpError, type HttpReply, readJson } from "./http.js";
import type { LongPoll } from "./long-poll.js";
import type { Trials } from "./trials.js";

const Id = z.string().min(1).max(200);
const Input = z
  .string()
  .nullish()
  .transform((input) => input ?? undefined);
const Opening = z.strictObject({
  request: z.string(),
  id: Id.regex(/^(?!\.\.?$)[!-~]+$/, "An id is ASCII with no spaces").optional(),
  session: z
    .custom<JsonObject>()
    .nullish()
    .transform((session) => session ?? undefined),
  input: Input,
});
const Turn = z.strictObject({ text: z.string(), input: Input });
// The other keys are an agent's arguments, which are the gate's to judge and to log.
const Message = z.looseObject({ from: z.string() });
const Answer = z.looseObject({ from: z.string().optional() });
const Handoff = z.strictObject({ from: z.string(), to: z.string(), text: z.string().optional() });
const Proposal = z.strictObject({
  agent: z.string(),
  tool: z.string(),
  args: z.unknown().optional(),
  key: z.string().max(1000).optional(),
  hold: z.boolean().optional(),
});
const Ending = z.union(
  [z.strictObject({ error: z.string() }), z.strictObject({ value: z.custom((value) => value !== undefined) })],
  "Give either `value`, or `error` as text.",
);
const Verdict = z.strictObject({
  approved: z.boolean(),
  reason: z.string().default(""),
  problem: z.enum(Object.keys(PROBLEMS) as ObjectionKind[]).optional(),
  argument: z.string().optional(),
});
const Wait = z.strictObject({ wait: z.coerce.number().min(0).max(60).default(0) });
const Query = Wait.extend({ episode: z.string().optional() });

export type HostContext = {
  guard: HostedGuard;
  episodes: Episodes;
  questions: LongPoll;
  stopping: AbortSignal;
  trials?: Trials;
};

/** One request of the host. `id` and `call` are from its path. */
class Asked {
  constructor(
    readonly host: HostContext,
    readonly request: IncomingMessage,
    readonly response: ServerResponse,
    readonly id: string,
    readonly call: string,
  ) {}

  async body<T>(schema: z.ZodType<T>, mostBytes?: number): Promise<T> {
    return parse(schema, await readJson(this.request, mostBytes));
  }

  query<T>(schema: z.ZodType<T>): T {
    return parse(schema, Object.fromEntries(new URL(this.request.url ?? "", "http://localhost").searchParams));
  }

  /** Aborts when it is no use to wait any longer. */
  departure(): AbortSignal {
    return departureOf(this.response, this.host.stopping);
  }

  async episode(): Promise<GuardedEpisode> {
    const episode = await this.host.guard.resume(this.id);
    if (!episode) throw new HttpError(404, "No such episode is open. It may have expired.");
    return episode;
  }
}

const ROUTES: Record<string, (asked: Asked) => Promise<HttpReply>> = {
  "POST /episodes": async (asked) => ({
    status: 201,
    body: await asked.host.episodes.open(await asked.body(Opening)),
  }),

  async "POST /episodes/{id}/turns"(asked) {
    const { text, input } = await asked.body(Turn);
    await (await asked.episode()).user(text, { input });
    return { status: 200, body: {} };
  },

  async "POST /episodes/{id}/answer"(asked) {
    const { episodes } = asked.host;
    const trial = episodes.trialOf(asked.id);
    let next: UserTurn | undefined;
    const onAllowed = ({ text }: JsonObject) => {
      next = trial?.nextTurn(String(text));
      if (!next) trial?.answer(String(text));
    };
    const body = await asked.body(z.unknown());
    const { from, ...args } = isObject(body) ? parse(Answer, body) : {};
    const agent = from ?? (await (await asked.episode()).speaker());
    const reply = await pass(asked, agent, ANSWER, from === undefined ? body : args, onAllowed);
    return next ? { ...reply, body: { outcome: "allowed", next } } : reply;
  },

  async "POST /episodes/{id}/messages"(asked) {
    const { from, ...args } = await asked.body(Message);
    if (teamOf(asked.host.guard.policy.design).edgeTo(from, String(args.to))?.returns)
      throw new HttpError(400, "This edge has a typed reply. Post the message to /calls, and the reply as its result.");
    return pass(asked, from, MESSAGE, args, () => null);
  },

  async "POST /episodes/{id}/handoffs"(asked) {
    const { from, to, text } = await asked.body(Handoff);
    return replyTo(await (await asked.episode()).handoff(from, to, text, { signal: asked.departure() }));
  },

  "GET /episodes/{id}/speaker": async (asked) => ({
    status: 200,
    body: { speaker: await (await asked.episode()).speaker() },
  }),

  async "POST /episodes/{id}/calls"(asked) {
    const { agent, tool, args, key, hold } = await asked.body(Proposal);
    // A message writes nothing, and this is the only route that takes its reply.
    if (asked.host.trials && tool !== MESSAGE)
      throw new HttpError(
        409,
        "The gateway is fuzzing, and a tool that you run yourself would really write. Call it through /mcp.",
      );
    return replyOf(await (await asked.episode()).propose(agent, tool, args, { key, hold }));
  },

  async "GET /episodes/{id}/calls/{call}"(asked) {
    const waiting = { waitSeconds: asked.query(Wait).wait, signal: asked.departure() };
    return replyOf(await (await asked.episode()).standing(asked.call, waiting));
  },

  async "POST /episodes/{id}/calls/{call}/result"(asked) {
    const ending = await asked.body(Ending, MAX_MESSAGE_BYTES);
    const { value, withheld, marked, isScreened } = await (await asked.episode()).finish(asked.call, ending);
    return {
      status: 200,
      body: { value, withheld, text: marked },
      headers: isScreened ? { "mama-screened": "true" } : undefined,
    };
  },

  "GET /episodes/{id}/decisions": async (asked) => ({
    status: 200,
    body: { decisions: await (await asked.episode()).decisions() },
  }),

  async "DELETE /episodes/{id}"(asked) {
    const decisions = await (await asked.episode()).close();
    asked.host.episodes.endTrial(asked.id);
    return { status: 200, body: { decisions } };
  },

  async "GET /reviews"(asked) {
    const { episode, wait } = asked.query(Query);
    const look = () => asked.host.guard.reviews(episode).then((found) => (found.length > 0 ? found : undefined));
    return {
      status: 200,
      body: { reviews: (await asked.host.questions.until(look, wait, asked.departure())) ?? [] },
    };
  },

  async "POST /reviews/{id}"(asked) {
    if (!(await asked.host.guard.answerReview(asked.id, await asked.body(Verdict))))
      throw new HttpError(404, "No such review is waiting.");
    return { status: 200, body: {} };
  },

  async "POST /trials"(asked) {
    const { trials, episodes } = asked.host;
    if (!trials) throw new HttpError(404, "There are no trials, as the gateway was started without --fuzz.");
    const trial = await trials.next(asked.query(Wait).wait, asked.departure());
    if (!trial) return { status: 204 };
    const { request, input, session } = trial;
    const opened = await episodes.open({ request, input, session }, trial).catch((error) => {
      trial.fail(new Error(messageOf(error)));
      throw error;
    });
    return { status: 201, body: { ...opened, request, input: input ?? null, session } };
  },
};

const PATH = /^(\/\w+)(?:\/([^/]+)(?:(\/\w+)(?:\/([^/]+)(\/\w+)?)?)?)?\/?$/;

/** The route that a request asks for, such as `/episodes/{id}/turns`, and the way to serve it once the host's token is shown. */
export function hostRouteOf(request: IncomingMessage, path: string) {
  const [, collection, id = "", part = "", call = "", rest = ""] = PATH.exec(path) ?? [];
  const route = `${collection}${id && "/{id}"}${part}${call && "/{call}"}${rest}`;
  const serve = ROUTES[`${request.method} ${route}`];
  return (
    serve && {
      route,
      serve: (response: ServerResponse, host: HostContext) =>
        serve(new Asked(host, request, response, decoded(id), decoded(call))),
    }
  );
}

async function pass(
  asked: Asked,
  agent: string,
  tool: string,
  args: unknown,
  onAllowed: (args: JsonObject) => unknown,
): Promise<HttpReply> {
  return replyTo(await (await asked.episode()).call(agent, tool, args, onAllowed, { signal: asked.departure() }));
}

function replyTo(outcome: Guarded<unknown>): HttpReply {
  // A refusal has an error status, so that a host which checks nothing else does not go on.
  if (outcome.kind === "executed") return { status: 200, body: { outcome: "allowed" } };
  return { status: 422, body: { outcome: "refused", by: outcome.by, reason: outcome.reason } };
}

function replyOf(standing: CallStatus): HttpReply {
  return { status: { allowed: 200, review: 202, refused: 422 }[standing.outcome], body: standing };
}

function decoded(part: string): string {
  try {
    return part.includes("%") ? decodeURIComponent(part) : part;
  } catch {
    throw new HttpError(400, "The path has a % that starts no escape.");
  }
}

function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new HttpError(400, z.prettifyError(parsed.error));
  return parsed.data;
}
