import type { IncomingMessage, ServerResponse } from "node:http";
import { z } from "zod";
import type { Guarded } from "../guard/guard.js";
import { messageOf } from "../support/errors.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import type { Episodes, OpenEpisode } from "./episodes.js";
import { departureOf, HttpError, readJson, sendJson } from "./http.js";
import type { Reviews } from "./reviews.js";
import type { Trial, Trials } from "./trials.js";

const Opening = z.strictObject({ request: z.string() });
// The other keys are an agent's arguments, which are the gate's to judge and to log.
const Message = z.looseObject({ from: z.string() });
const Verdict = z.strictObject({ approved: z.boolean(), reason: z.string().default("") });
const Wait = z.strictObject({ wait: z.coerce.number().min(0).max(60).default(0) });
const Query = Wait.extend({ episode: z.string().optional() });

/** Serves a request that has shown the host's token. */
export async function serveHost(
  request: IncomingMessage,
  response: ServerResponse,
  { episodes, reviews, trials, entry }: { episodes: Episodes; reviews: Reviews; trials?: Trials; entry: string },
): Promise<void> {
  const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
  const [, collection, id = "", ...rest] = pathname.split("/");
  const departure = departureOf(response);
  const bodyAs = async <T>(schema: z.ZodType<T>) => parse(schema, await readJson(request));

  function episodeNamed(): OpenEpisode {
    const episode = episodes.find(id);
    if (!episode) throw new HttpError(404, "No such episode is open. It may have expired.");
    return episode;
  }

  async function pass(attempt: (episode: OpenEpisode) => Promise<Guarded<unknown>>): Promise<void> {
    const episode = episodeNamed();
    const outcome = await reviews.onBehalfOf({ episode: id, signals: [episode.ended, departure] }, () =>
      attempt(episode),
    );
    // A refusal has an error status, so that a host which checks nothing else does not go on.
    if (outcome.kind === "executed") return sendJson(response, 200, { outcome: "allowed" });
    const { by, reason } = outcome;
    sendJson(response, 422, { outcome: "refused", by, reason });
  }

  function open(text: string, trial?: Trial): void {
    const { episode, tokens } = episodes.open(text, trial);
    const about = trial && { request: trial.request, input: trial.input ?? null };
    sendJson(response, 201, { id: episode.guarded.id, expiresAt: episode.expiresAt, tokens, ...about });
  }

  switch (`${request.method} /${[collection, ...(id ? ["ID"] : []), ...rest].join("/")}`) {
    case "POST /episodes":
      return open((await bodyAs(Opening)).request);
    case "POST /trials": {
      if (!trials) throw new HttpError(404, "There are no trials, as the gateway was started without --fuzz.");
      const trial = await trials.next(parse(Wait, Object.fromEntries(searchParams)).wait, departure);
      if (!trial) return void response.writeHead(204).end();
      try {
        return open(trial.request, trial);
      } catch (error) {
        trial.fail(new Error(messageOf(error)));
        throw error;
      }
    }
    case "POST /episodes/ID/answer": {
      const args = await readJson(request);
      return pass(({ guarded, trial }) => guarded.call(entry, ANSWER, args, ({ text }) => trial?.answer(String(text))));
    }
    case "POST /episodes/ID/messages": {
      const { from, ...args } = await bodyAs(Message);
      return pass(({ guarded }) => guarded.call(from, MESSAGE, args, () => null));
    }
    case "GET /episodes/ID/decisions":
      return sendJson(response, 200, { decisions: episodeNamed().decisions });
    case "DELETE /episodes/ID": {
      const episode = episodeNamed();
      episode.close();
      return sendJson(response, 200, { decisions: episode.decisions });
    }
    case "GET /reviews": {
      const { episode, wait } = parse(Query, Object.fromEntries(searchParams));
      return sendJson(response, 200, { reviews: await reviews.list(episode, wait, departure) });
    }
    case "POST /reviews/ID":
      if (!reviews.answer(id, await bodyAs(Verdict))) throw new HttpError(404, "No such review is waiting.");
      return sendJson(response, 200, {});
    default:
      throw new HttpError(404, "There is no such route. Open an episode with POST /episodes.");
  }
}

function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new HttpError(400, z.prettifyError(parsed.error));
  return parsed.data;
}
