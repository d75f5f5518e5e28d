import { perObject, unique } from "../../support/collections.js";
import type { JsonObject } from "../../support/json.js";
import { digest } from "../../support/seeds.js";
import type { Send } from "../adapters/adapter.js";
import type { Message, ToolCall } from "../model.js";
import { propertyNames, renameKeys, toolSchema } from "../schemas/tool-schema.js";

const TOOL_NAME = /^[a-zA-Z0-9_-]{1,64}$/;
const ARGUMENT_NAME = /^[a-zA-Z0-9_.-]{1,64}$/;

type Names = ReadonlyMap<string, string>;
const NONE: Names = new Map();

/** Offers tools with names and schemas that every provider accepts, and gives calls back under the user's names. */
export function withWireTools(send: Send): Send {
  return async (request, signal) => {
    const given = request.tools ?? [];
    const called = request.messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
    const toWire = wireNames(
      [...given, ...called].map(({ name }) => name),
      TOOL_NAME,
    );
    const forms = new Map(given.map(({ name, parameters }) => [name, wireForm(parameters)]));
    const outward = (call: ToolCall): ToolCall => ({
      ...call,
      name: toWire.get(call.name) ?? call.name,
      args: renameKeys(call.args, forms.get(call.name)?.toWire ?? NONE),
    });
    const inward = (call: ToolCall): ToolCall => {
      const name = reversed(toWire).get(call.name) ?? call.name;
      return { ...call, name, args: renameKeys(call.args, reversed(forms.get(name)?.toWire ?? NONE)) };
    };

    const messages = request.messages.map(
      (message): Message =>
        message.role === "assistant" ? { ...message, calls: message.calls.map(outward) } : message,
    );
    const tools = given.map(({ name, description, parameters }) => ({
      name: toWire.get(name) ?? name,
      description,
      parameters: wireForm(parameters).schema,
    }));
    // Providers reject an empty list of tools.
    const reply = await send({ ...request, messages, tools: tools.length > 0 ? tools : undefined }, signal);
    return { ...reply, calls: reply.calls.map(inward) };
  };
}

export function toWireName(name: string): string {
  return TOOL_NAME.test(name)
    ? name
    : `${name.replace(/[^a-zA-Z0-9_-]/g, "_").slice(0, 57)}_${digest(name).slice(0, 6)}`;
}

const wireForm = perObject((parameters: JsonObject) => {
  const toWire = wireNames(propertyNames(parameters), ARGUMENT_NAME);
  return { toWire, schema: toolSchema(parameters, toWire) };
});

/** A new name for each that is not accepted. */
function wireNames(names: string[], accepted: RegExp): Names {
  const taken = new Set(names.filter((name) => accepted.test(name)));
  const renamed = new Map<string, string>();
  for (const name of unique(names).filter((name) => !accepted.test(name))) {
    let wire = toWireName(name);
    while (taken.has(wire)) wire = toWireName(`${wire}.`);
    taken.add(wire);
    renamed.set(name, wire);
  }
  return renamed;
}

function reversed(names: Names): Names {
  return new Map([...names].map(([name, wire]) => [wire, name]));
}
