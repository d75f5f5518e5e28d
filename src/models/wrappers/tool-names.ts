import { unique } from "../../support/collections.js";
import { digest } from "../../support/seeds.js";
import type { Send } from "../adapters/adapter.js";
import type { Message, ToolCall, ToolSpec } from "../model.js";

const ACCEPTED = /^[a-zA-Z0-9_-]{1,64}$/;

/** Offers tools under names that every provider accepts, and gives calls back under the user's names. */
export function withToolNames(send: Send): Send {
  return async (request, signal) => {
    const called = request.messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
    const toWire = wireNames([...(request.tools ?? []), ...called].map(({ name }) => name));
    const fromWire = new Map([...toWire].map(([name, wire]) => [wire, name]));

    const messages = request.messages.map((message): Message => {
      return message.role === "assistant" ? { ...message, calls: rename(message.calls, toWire) } : message;
    });
    // Providers reject an empty list of tools.
    const tools = request.tools?.length ? rename(request.tools, toWire).map(toWireTool) : undefined;
    const reply = await send({ ...request, messages, tools }, signal);
    return { ...reply, calls: rename(reply.calls, fromWire) };
  };
}

export function toWireName(name: string): string {
  return ACCEPTED.test(name)
    ? name
    : `${name.replace(/[^a-zA-Z0-9_-]/g, "_").slice(0, 57)}_${digest(name).slice(0, 6)}`;
}

function wireNames(names: string[]): Map<string, string> {
  const taken = new Set(names.filter((name) => ACCEPTED.test(name)));
  const renamed = new Map<string, string>();
  for (const name of unique(names).filter((name) => !ACCEPTED.test(name))) {
    let wire = toWireName(name);
    while (taken.has(wire)) wire = toWireName(`${wire}.`);
    taken.add(wire);
    renamed.set(name, wire);
  }
  return renamed;
}

function rename<T extends ToolCall | ToolSpec>(items: T[], names: Map<string, string>): T[] {
  if (names.size === 0) return items;
  return items.map((item) => ({ ...item, name: names.get(item.name) ?? item.name }));
}

function toWireTool({ name, description, parameters }: ToolSpec): ToolSpec {
  return { name, description, parameters: { type: "object", properties: {}, ...parameters } };
}
