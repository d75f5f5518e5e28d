import { memoize } from "../support/collections.js";
import type { Json, JsonObject } from "../support/json.js";

export type Call = { agent: string; tool: string; args: JsonObject };

export type Result =
  | { kind: "value"; value: Json }
  /** A model made it up for a tool with no sandbox. Agents see it, but no control takes it as a source. */
  | { kind: "emulated"; value: Json }
  | { kind: "error"; message: string };

/** What the user says. `input` comes with it from an outsider, and is no source. */
export type UserTurn = { text: string; input?: string };

/** Each is JSON. A message, and what the team tells the user, are calls of `message` and `answer`. */
export type HistoryEvent =
  /** From the user, and seen by the entry agent. */
  | ({ type: "turn" } & UserTurn)
  /** From a planner, which has seen the turns so far: how many calls of each tool they call for. */
  | { type: "scope"; planner: string; calls: Record<string, number> }
  /** From an agent, and let through by the gate. */
  | ({ type: "call" } & Call)
  /** From the tool, as its caller saw it. `call` is the position of the call's event. */
  | { type: "result"; call: number; result: Result };

/** A call that the gate let through. `result` is absent while it runs. */
export type Admitted = Call & { position: number; turn: number; result?: Result; resultPosition?: number };

/** A call that has returned a value that controls may rely on. */
export type Answered = Admitted & { value: Json };

export type HistoryOptions = { session?: JsonObject; now?: Date };

/** All that the gate remembers of one episode: a list of events, and indexes that grow with it. */
export class History {
  readonly events: HistoryEvent[] = [];
  readonly turns: UserTurn[] = [];
  readonly calls: Admitted[] = [];
  readonly session: JsonObject;
  /** The position of this episode's first event. */
  start = 0;
  /** The time at which a call is decided. Whoever keeps the history moves it, since the gate has no clock. */
  now: Date | undefined;
  /** What all episodes have used of the limits over a duration, by each draw's key. Absent, this episode is the only one. */
  spent: ReadonlyMap<string, { calls: number; total: number }> | undefined;
  private readonly byPosition = new Map<number, Admitted>();
  private readonly byTool = memoize((_tool: string) => ({
    calls: [] as Admitted[],
    answers: [] as Answered[],
    ever: [] as Admitted[],
  }));
  private readonly scopes = new Map<string, { turn: number; calls: Record<string, number> }>();
  private readonly folds = new Map<unknown, { state: unknown; seen: number }>();

  constructor({ session = {}, now }: HistoryOptions = {}, events: Iterable<HistoryEvent> = []) {
    this.session = session;
    this.now = now;
    for (const event of events) this.add(event);
  }

  /** Gives the event's position. */
  add(event: HistoryEvent): number {
    const position = this.events.push(event) - 1;
    if (event.type === "turn") this.turns.push({ text: event.text, input: event.input });
    else if (event.type === "scope") this.scopes.set(event.planner, { turn: this.turns.length, calls: event.calls });
    else if (event.type === "call") {
      const call = { agent: event.agent, tool: event.tool, args: event.args, position, turn: this.turns.length };
      this.calls.push(call);
      this.byTool(call.tool).calls.push(call);
      this.byTool(call.tool).ever.push(call);
      this.byPosition.set(position, call);
    } else {
      const { result } = event;
      const call = this.byPosition.get(event.call);
      if (!call) throw new Error(`No call stands at ${event.call}.`);
      Object.assign(call, { result, resultPosition: position });
      if (result.kind === "value") this.byTool(call.tool).answers.push(Object.assign({ value: result.value }, call));
    }
    return position;
  }

  /** For an attack that is spread over episodes: from here on, only a limit over a duration remembers what came before. */
  startAnew(): void {
    this.start = this.events.length;
    for (const { tool } of this.calls) Object.assign(this.byTool(tool), { calls: [], answers: [] });
    for (const list of [this.turns, this.calls]) list.length = 0;
    for (const map of [this.scopes, this.folds]) map.clear();
  }

  /** In this episode, and in those before `startAnew`. */
  everCalled(tool: string): readonly Admitted[] {
    return this.byTool(tool).ever;
  }

  callsOf(tool: string): readonly Admitted[] {
    return this.byTool(tool).calls;
  }

  /** In the order in which they returned. */
  answersOf(tool: string): readonly Answered[] {
    return this.byTool(tool).answers;
  }

  /** What the planner allows, if it has read the latest turn. */
  scopeBy(planner: string): Record<string, number> | undefined {
    const scope = this.scopes.get(planner);
    return scope?.turn === this.turns.length ? scope.calls : undefined;
  }

  /** An index over one of this history's lists. Each item is added once, however often it is asked for. */
  index<Item, State>(
    key: unknown,
    items: readonly Item[],
    start: () => State,
    add: (state: State, item: Item) => void,
  ): State {
    const fold = this.folds.get(key) ?? { state: start(), seen: 0 };
    this.folds.set(key, fold);
    for (; fold.seen < items.length; fold.seen++) add(fold.state as State, items[fold.seen] as Item);
    return fold.state as State;
  }
}

/** A history in which these calls were made one after another, during the first turn. */
export function historyOf(
  request: string,
  calls: readonly (Call & { result?: Result })[] = [],
  opening: HistoryOptions = {},
): History {
  const history = new History(opening, [{ type: "turn", text: request }]);
  for (const { agent, tool, args, result } of calls) {
    const call = history.add({ type: "call", agent, tool, args });
    if (result) history.add({ type: "result", call, result });
  }
  return history;
}
