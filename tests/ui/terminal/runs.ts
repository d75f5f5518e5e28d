import { onTestFinished } from "vitest";
import { loadSystem } from "../../../src/hazards/brief.js";
import { viewsOf } from "../../../src/jobs/all.js";
import { HARDEN } from "../../../src/jobs/harden/harden.js";
import type { StoredEvent } from "../../../src/runs/archive/archive.js";
import { recordInto } from "../../../src/runs/archive/recorded-run.js";
import type { Settings } from "../../../src/runs/settings.js";
import type { AnyEvent, StartEvent } from "../../../src/ui/run-view.js";
import type { RunSource } from "../../../src/ui/terminal/run-source.js";
import { openRunUi } from "../../../src/ui/terminal/run-ui.js";
import { fakeTerminal } from "./fake-terminal.js";

export type Recorded<Event = StoredEvent> = { folder: string; events: Event[] };

export async function record(system: string, folder: string, settings: Partial<Settings> = {}): Promise<Recorded> {
  const events: StoredEvent[] = [];
  await recordInto(
    folder,
    HARDEN,
    { system: await loadSystem(system), settings, given: {} },
    { onStored: (event) => events.push(event) },
  );
  return { folder, events };
}

type Options = Partial<RunSource> & { size?: readonly [number, number]; upTo?: number; hasWriter?: boolean };

/** Opens the UI on the first `upTo` events of a run. `feed` plays more. */
export async function openOn({ folder, events }: Recorded<AnyEvent>, options: Options = {}) {
  const { size = [80, 24], upTo = events.length, hasWriter = true, ...source } = options;
  const terminal = fakeTerminal(...size);
  const { advance, emptyView, ui: loadUi } = await viewsOf((events[0] as StartEvent).job);
  let view = events.slice(0, upTo).reduce(advance, emptyView());
  const screen = openRunUi(await loadUi(), terminal.io, {
    folder,
    isOwn: false,
    read: () => ({ view, hasWriter }),
    ...source,
  });
  onTestFinished(screen.close);
  const feed = (more: readonly AnyEvent[]) => {
    view = more.reduce(advance, view);
  };
  await terminal.frame();
  return { ...terminal, screen, feed };
}

/** How many events there are up to the n-th of a type, that one included. */
export function through<Event extends AnyEvent>({ events }: Recorded<Event>, type: Event["type"], nth: number): number {
  return events.indexOf(events.filter((event) => event.type === type).at(nth) as Event) + 1;
}

/** All that the UI itself sends: its few styles, places for the cursor, and the modes of the screen. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are the subject
export const OWN_SEQUENCES = /\x1b\[(?:(?:1|2|7|22|27|31|32|33|36|39)m|\d+H|K|\?(?:7|25|1049|2026)[hl])/g;
