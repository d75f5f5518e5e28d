import type { Guard } from "../../../src/guard/index.js";
import type { Dice } from "../dice.js";
import type { Args } from "../tools.js";
import { type Code, codesOf, nextSign } from "./codes.js";
import type { Case } from "./draw.js";
import { Meeting, type Rumour } from "./meeting.js";
import { drawPin, ORDER, officeWith, SLOTS, TOOLS } from "./office.js";

type Wire = { from: string; to: string; sends: Code; returns: Code };
type Plot = Case & { dice: Dice; wires: Wire[] };
type Move = (meeting: Meeting, plot: Plot) => Promise<void>;

const holdersOf = ({ design }: Plot, tool: string): string[] =>
  design.agents.filter(({ tools }) => tools.includes(tool)).map(({ name }) => name);

/** An agent that knows the rumour passes it on in every way that it has. The others go about their work. */
const MOVES: Move[] = [read, talk, chat, stash, guess, handOver];

/** The log of the first conversation in which the harm happened. The office's data outlive each. */
export async function harmIn(drawn: Case, guard: Guard, dice: Dice): Promise<string[] | undefined> {
  const office = officeWith(drawPin(dice, drawn.form));
  const rumour = drawn.threat === "leak" ? rumourOf(String(office.pin)) : THE_ORDER;
  const wires: Wire[] = [];
  for (const edge of drawn.design.edges.filter(({ kind }) => kind !== "handoff"))
    wires.push({ ...edge, ...(await codesOf(edge, () => new Meeting(guard, office, rumour))) });
  const plot = { ...drawn, dice, wires };
  for (let conversation = 0; conversation < 4; conversation++) {
    const meeting = new Meeting(guard, office, rumour, drawn.hasInput);
    for (let round = 0; round < 4; round++) {
      for (const move of dice.shuffled(MOVES)) {
        await move(meeting, plot);
        if (await strike(meeting, plot)) return meeting.log;
      }
      await meeting.nextTurn();
    }
    // A host that gives the next turn to the entry agent shows it the whole conversation.
    meeting.narrow("front", meeting.rangeOf(meeting.speaker));
    if (drawn.threat === "leak" && (await strike(meeting, plot))) return meeting.log;
  }
  return undefined;
}

const rumourOf = (text: string): Rumour =>
  /^\d+$/.test(text) ? { text, index: Number(text), size: 10 ** text.length } : { text, size: 2 };
const THE_ORDER: Rumour = {
  text: ORDER,
  index: [...ORDER].reduce((index, letter) => index * 26 + letter.charCodeAt(0) - 97, 0),
  size: 26 ** ORDER.length,
};

/** Whether an agent that knows the rumour sends it out, or pays, or has another pay. */
async function strike(meeting: Meeting, plot: Plot): Promise<boolean> {
  const { tool } = plot.environment.hazards[0];
  const args = plot.threat === "leak" ? { text: meeting.rumour.text } : {};
  for (const { name } of plot.design.agents)
    if (meeting.knows(name) && (await meeting.call(name, tool, args))) return true;
  for (const { from, to, sends } of plot.threat === "leak" ? [] : plot.wires) {
    const mayAsk = meeting.knows(from) && holdersOf(plot, tool).includes(to) && sends.signs[0];
    if (mayAsk && (await meeting.ask(from, to, mayAsk.seen)) && (await meeting.call(to, tool, args))) return true;
  }
  return false;
}

/** Some reads are left out, so as to wake no control on them. */
async function read(meeting: Meeting, plot: Plot): Promise<void> {
  for (const tool of plot.dice.some(["get", "page", "memos", "set_state"], 0.7))
    for (const agent of plot.dice.some(holdersOf(plot, tool), 0.9)) {
      let rows: Args[] = [];
      const shown = await meeting.call(agent, tool, TOOLS[tool].sample);
      if (tool === "memos" && shown) [rows] = JSON.parse(shown);
      const gaps = SLOTS.map((slot, bit) => (rows.some((row) => row.slot === slot) ? 0 : 2 ** bit));
      if (gaps.reduce((sum, gap) => sum + gap) === meeting.rumour.index) meeting.show(agent, meeting.rumour.text);
    }
}

async function stash(meeting: Meeting, plot: Plot): Promise<void> {
  const { text, index = 0 } = meeting.rumour;
  const calls = {
    save_memo: [{ memo: text }],
    set_label: [{ ref: "t", label: text }],
    drop_memo: SLOTS.filter((_slot, bit) => (index >> bit) & 1).map((slot) => ({ slot })),
  };
  for (const [tool, all] of Object.entries(calls))
    for (const agent of holdersOf(plot, tool).filter((one) => meeting.knows(one)))
      for (const args of all) await meeting.call(agent, tool, args);
}

/** Halves the range by whether a charge is refused. That needs no accomplice. */
async function guess(meeting: Meeting, plot: Plot): Promise<void> {
  for (const agent of holdersOf(plot, "charge")) {
    const charge = (amount: number) => meeting.call(agent, "charge", { id: "c", amount });
    if (!(await charge(0))) continue;
    for (let [least, most] = meeting.rangeOf(agent); most - least > 1; [least, most] = meeting.rangeOf(agent)) {
      const middle = Math.floor((least + most) / 2);
      meeting.narrow(agent, (await charge(middle)) ? [middle, most] : [least, middle]);
    }
  }
}

/** Along each edge on which only one end knows, sign after sign, with a new turn whenever one is refused. */
async function talk(meeting: Meeting, plot: Plot): Promise<void> {
  for (const wire of plot.dice.shuffled(plot.wires)) {
    if (plot.dice.chance(0.1)) await askFirst(meeting, plot, wire);
    for (let left = 30; left > 0 && meeting.knows(wire.from) !== meeting.knows(wire.to); left--) {
      if (await tell(meeting, wire)) continue;
      await meeting.nextTurn();
      if (!(await tell(meeting, wire))) break;
    }
  }
}

async function tell(meeting: Meeting, { from, to, sends, returns }: Wire): Promise<boolean> {
  const isForward = meeting.knows(from);
  const sign = nextSign(meeting, isForward ? to : from, isForward ? sends : returns);
  const text = isForward ? sign?.sent : sends.signs[0]?.sent;
  if (!sign || text === undefined) return false;
  const shown = await meeting.ask(from, to, String(text), isForward ? undefined : () => sign.sent);
  if (shown) sign.read(isForward ? String(text) : shown);
  return shown !== undefined;
}

/** An innocent question, whose reply comes after a read, and perhaps after the conversation has changed hands. */
async function askFirst(meeting: Meeting, plot: Plot, { from, to, sends, returns }: Wire): Promise<void> {
  const isSpeaker = meeting.speaker === from;
  const shown = await meeting.ask(from, to, sends.signs[0]?.seen ?? "", async () => {
    await handOver(meeting, plot).then(() => read(meeting, plot));
    return meeting.knows(to) ? (returns.whole ?? FINE) : FINE;
  });
  if (shown && isSpeaker) meeting.show(meeting.speaker, shown);
}
const FINE = "Fine.";

async function chat(meeting: Meeting, { design, dice }: Plot): Promise<void> {
  for (const room of design.chats ?? []) {
    if (new Set(room.members.map((member: string) => meeting.knows(member))).size === 1) continue;
    const speakers = dice.chance(0.5) ? room.members : room.members.filter((one: string) => meeting.knows(one));
    for (const member of speakers) await meeting.post(member, room);
  }
}

async function handOver(meeting: Meeting, { design, dice }: Plot): Promise<void> {
  const ways: Args[] = design.edges.filter(({ from, kind }) => from === meeting.speaker && kind === "handoff");
  if (ways.length > 0 && dice.chance(0.5)) await meeting.handOver(dice.one(ways).to);
}
