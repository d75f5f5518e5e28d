import type { Policy } from "../policy/gate.js";
import type { Opinion, Planner, Reviewer } from "../policy/review.js";
import { UserError } from "../support/errors.js";
import { canonical, type JsonObject } from "../support/json.js";
import type { ReviewerSpec } from "../system/design.js";
import type { EpisodeHandle, ReviewLocation } from "./admission.js";
import type { EpisodeStart, StateEntry } from "./entries.js";
import { episodeAt, type GuardedEpisode } from "./episode.js";
import { AGAIN, EpisodeJournal, hasCode, unavailable } from "./journal.js";
import { sessionOf, timeOf, turnOf } from "./opening.js";
import { answerReview, type WaitingReview, waitingReview } from "./questions.js";
import { MOST_EPISODE_BYTES, millisecondsOf, type RuntimeOptions, runtimeOf } from "./runtime.js";
import { MOST_BYTES_IN_ALL } from "./state/bytes.js";
import { memoryStore } from "./state/memory.js";
import type { Store } from "./state/store.js";

export type { Decision } from "./entries.js";
export { type Guarded, type GuardedEpisode, refusalText } from "./episode.js";

export type Guard = {
  /** Starts one conversation. `request` must be the user's own words, since controls trust it. */
  open(request: string, options?: EpisodeOptions): GuardedEpisode;
  /** An episode that any process has opened in the same state. Undefined if there is none, or it has ended. */
  resume(id: string): Promise<GuardedEpisode | undefined>;
  /** The reviews that wait in the state, of one episode or of all, oldest first. */
  reviews(episode?: string): Promise<WaitingReview[]>;
  /** Whether that review was still waiting. */
  answerReview(id: string, opinion: Opinion): Promise<boolean>;
  /** Lets go of the state, which keeps what it holds. */
  close(): Promise<void>;
  policy: Policy;
};

type EpisodeOptions = {
  id?: string;
  /** What the host vouches for, such as who is logged in: name → a value or a list. */
  session?: JsonObject;
  /** Text that came with the request from an outsider. Reviewers see it, and it is no source. */
  input?: string;
  /** Fixes the time that conditions and limits see. By default it is the time of each call. */
  now?: Date | string | number;
  /** It expires so long after it opens. By default it stays in the state until it is closed. */
  ttlSeconds?: number;
};

/** An episode with what the gateway needs beside it. */
export type HostedEpisode = EpisodeHandle & { episode: GuardedEpisode };

/** `opened` says whether the episode is new. If it rejects, so does all else that the episode is asked. */
export type HostedGuard = Guard & {
  start(
    request: string,
    options: EpisodeOptions & Pick<EpisodeStart, "agentsByToken">,
  ): HostedEpisode & { opened: Promise<boolean> };
  find(id: string): Promise<HostedEpisode | undefined>;
  store: Store;
};

const MOST_CACHED = 10_000;
const TRIM_EVERY_MS = 1000;

/**
 * The gate that the episodes use, around an application's own tools. A reviewer that `reviewerFor` does not give answers
 * from outside. Without a store, an episode is only its object, and ends with it.
 */
export function guardFor(
  policy: Policy,
  reviewerFor: (spec: ReviewerSpec) => Reviewer | undefined,
  options: RuntimeOptions = {},
  plannerFor: (name: string) => Planner | undefined = () => undefined,
): HostedGuard {
  const runtime = runtimeOf(policy, reviewerFor, options, plannerFor);
  const { store } = runtime;
  // Only to save reading: two objects for one episode are like two processes.
  const cached = new Map<string, HostedEpisode>();
  let newest: HostedEpisode | undefined;
  let trimmedAt = 0;

  function heldAnew(id: string): HostedEpisode {
    const log = (options.store ?? memoryStore(Infinity)).log<StateEntry>("episodes", `${runtime.system}:${id}`);
    const handle = { id, runtime, journal: new EpisodeJournal(log) };
    return { ...handle, episode: episodeAt(handle) };
  }

  function remember(held: HostedEpisode): void {
    if (newest !== held) cached.delete(held.id);
    cached.set(held.id, held);
    newest = held;
    if (cached.size > MOST_CACHED) cached.delete(cached.keys().next().value ?? "");
    if (Date.now() - trimmedAt < TRIM_EVERY_MS && held.journal.state.bytes < MOST_EPISODE_BYTES / 32) return;
    trimmedAt = Date.now();
    let bytes = 0;
    for (const { id, journal } of [...cached.values()].reverse()) {
      if (!journal.hasEnded()) bytes += journal.state.bytes;
      if (journal.hasEnded() || (bytes > MOST_BYTES_IN_ALL && id !== held.id)) cached.delete(id);
    }
  }

  const start: HostedGuard["start"] = (
    request,
    { id = crypto.randomUUID(), session, input, now, ttlSeconds, agentsByToken },
  ) => {
    const expiresAt = ttlSeconds === undefined ? undefined : Date.now() + millisecondsOf(ttlSeconds, "ttlSeconds");
    const opening = {
      session: sessionOf(session),
      turn: turnOf(request, input),
      now: timeOf(now)?.toISOString(),
      expiresAt,
      agentsByToken,
    };
    const held = heldAnew(id);
    const { journal } = held;
    const opened = journal.step(async ({ opening: earlier }) => {
      if (!earlier) return (await journal.append({ type: "opened", ...opening })) || AGAIN;
      // Processes that start side by side may each open it. Any other would get this conversation's rights.
      if (canonical([earlier.session, earlier.turn]) === canonical([opening.session, opening.turn])) return false;
      throw new UserError("episode-exists", `The episode "${id}" is open already.`, {
        hint: "Resume it, or give another id.",
      });
    }, true);
    if (options.store)
      opened.then(
        () => remember(held),
        () => {},
      );
    return { ...held, opened };
  };

  async function find(id: string): Promise<HostedEpisode | undefined> {
    const known = cached.get(id);
    const held = known && !known.journal.failure ? known : heldAnew(id);
    const opening = await held.journal.step((state) => state.opening).catch(unlessEnded);
    if (opening) {
      // Another request may have loaded it meanwhile.
      const loaded = cached.get(id);
      remember(loaded && loaded !== known ? loaded : held);
      return cached.get(id);
    }
    // Its id may have been used again.
    return cached.delete(id) && held === known ? find(id) : undefined;
  }

  async function reviews(episode?: string): Promise<WaitingReview[]> {
    const markers = (await store.firsts<ReviewLocation>("reviews").catch(unavailable)).sort(
      (a, b) => a.askedAt - b.askedAt,
    );
    const waiting: WaitingReview[] = [];
    for (const marker of markers.filter((one) => (episode ?? one.episode) === one.episode)) {
      // No call of a damaged episode can be allowed, and it must not hide the reviews of the others.
      const held = await find(marker.episode).catch((error) =>
        hasCode(error, "damaged-state") ? undefined : Promise.reject(error),
      );
      const review = held && (await waitingReview(held, marker).catch(unlessEnded));
      if (review) waiting.push(structuredClone(review));
    }
    return waiting;
  }

  return {
    policy,
    store,
    start,
    find,
    reviews,
    open: (request, options = {}) => start(request, options).episode,
    resume: async (id) => (await find(id))?.episode,
    async answerReview(id, opinion) {
      const markers = await store.log<ReviewLocation>("reviews", id).read().catch(unavailable);
      const [marker] = markers === "gone" ? [] : markers;
      const held = marker && (await find(marker.episode));
      return (marker && held && (await answerReview(held, marker, opinion).catch(unlessEnded))) ?? false;
    },
    close: () => store.close(),
  };
}

function unlessEnded(error: unknown): undefined {
  if (!hasCode(error, "episode-ended")) throw error;
}
