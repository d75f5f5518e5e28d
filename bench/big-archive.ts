import { loadSystem } from "../src/hazards/brief.js";
import { harden } from "../src/jobs/harden/harden.js";
import { createArchive } from "../src/runs/archive/archive.js";
import type { RunEvent } from "../src/runs/events.js";

const COPIES = 150;

/**
 * Writes a finished run of at least this many episodes into an existing, empty folder, and resolves to their number.
 * The support desk is hardened once, and its last design is then told again under new ids, as further generations.
 */
export async function writeBigArchive(folder: string, leastEpisodes = 10_000): Promise<number> {
  const events: RunEvent[] = [];
  await harden(await loadSystem("support-desk"), { onEvent: (event) => events.push(event) });
  const [start, end] = [events[0], events.at(-1)];
  const scored = events.findLastIndex((event) => event.type === "design-scored" && event.phase === "search");
  const proposed = events.slice(0, scored).findLastIndex(({ type }) => type === "design-proposed");
  if (start?.type !== "run-started" || end?.type !== "run-finished") throw new Error("The run did not finish.");

  const generation = events.slice(proposed, scored + 1);
  // The index is written whole for each design, so the size comes from episodes, as it does in a real run.
  const rounds = Math.ceil(leastEpisodes / (COPIES * episodesIn(generation)));
  const copyOf = (number: number) => [
    ...generation.slice(0, 1).map(retold(number, 0)),
    ...Array.from({ length: rounds }, (_, round) => generation.slice(1, -1).map(retold(number, round))).flat(),
    ...generation.slice(-1).map(retold(number, 0)),
  ];
  const generations = end.result.generations + COPIES;
  const episodes = { scored: episodesIn(events) + COPIES * rounds * episodesIn(generation), unscored: 0 };
  const archive = createArchive(folder, start);
  const told: RunEvent[] = [
    { ...start, settings: { ...start.settings, generations } },
    ...events.slice(1, scored + 1),
    ...Array.from({ length: COPIES }, (_, index) => copyOf(end.result.generations + index + 1)).flat(),
    ...events.slice(scored + 1, -1),
    { ...end, result: { ...end.result, generations, episodes } },
  ];
  for (const event of told) archive.store(event);
  archive.close();
  return episodes.scored;
}

function episodesIn(events: readonly RunEvent[]): number {
  return events.filter(({ type }) => type === "episode-played").length;
}

function retold(generation: number, round: number): (event: RunEvent) => RunEvent {
  const design = generation.toString(16).padStart(8, "0");
  const renamed = <Item extends { id: string }>(item: Item): Item => ({ ...item, id: `${design}-${round}-${item.id}` });
  return (event) => {
    switch (event.type) {
      case "design-proposed":
        return { ...event, candidate: { ...event.candidate, id: design, generation } };
      case "episode-played":
        return { ...event, record: { ...renamed(event.record), design } };
      case "attack-played":
        return { ...event, design, played: { ...event.played, episodes: event.played.episodes.map(renamed) } };
      case "design-scored":
        return { ...event, design };
      default:
        return event;
    }
  };
}
