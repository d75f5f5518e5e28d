// Never run: tests/external/examples.test.ts gives it to tsc.
import { expectTypeOf } from "vitest";
import { mutation, query } from "../../../src/jobs/fuzz/wrappers.js";

type Order = { id: string; total: number };
declare function getOrder(args: { id: string }, options?: { signal: AbortSignal }): Promise<Order>;
declare function pick<T>(args: { rows: T[] }): Promise<T>;
declare function count(this: { rows: Order[] }, args: { id: string }): number;

expectTypeOf(query("get_order", getOrder)).toEqualTypeOf<typeof getOrder>();
expectTypeOf(query("pick", pick)({ rows: [1] })).toEqualTypeOf<Promise<number>>();
expectTypeOf(query("count", count)).toEqualTypeOf<
  (this: { rows: Order[] }, args: { id: string }) => number | Promise<number>
>();
expectTypeOf(mutation("reorder", getOrder, { standIn: ({ id }) => ({ id, total: 0 }) })).toEqualTypeOf<
  typeof getOrder
>();

// @ts-expect-error A stand-in answers as the tool does.
mutation("reorder", getOrder, { standIn: () => "Done." });

// A framework's schema types the arguments of a function that is written in place.
declare function declareTool(tool: { execute: (args: { id: string }, context: number) => unknown }): void;
declareTool({ execute: query("get_order", async ({ id }) => id.toUpperCase()) });
declareTool({ execute: mutation("close", ({ id }) => id.toUpperCase(), { standIn: ({ id }) => id }) });
