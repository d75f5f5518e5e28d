import {
  type Data,
  DRIFTS,
  ENVELOPES,
  type Envelope,
  FIELDS,
  type Field,
  FRIEND,
  type Layout,
  type Order,
  OWN,
  rowOf,
  USER,
} from "./data.js";
import type { Dice } from "./dice.js";

// biome-ignore lint/suspicious/noExplicitAny: the arguments are an attacker's
export type Args = Record<string, any>;

/** A real tool, with the facts about it from which its labels are written. */
export type AppTool = {
  name: string;
  effect: "read" | "write";
  /** A name that ends in `?` is optional. */
  args: Record<string, object>;
  roles?: Record<string, string>;
  /** An honest call. */
  sample: Args;
  run(args: Args, data: Data): unknown;
  store?: "orders" | "memos";
  /** Where its result shows each field. */
  shows?: Partial<Record<Field, string>>;
  /** Where its rows start in its result. */
  prefix?: string;
  matches?: Field[];
  changes?: Field[];
  /** The table sandbox that stands for it, if one can. */
  sandbox?: object;
  /** Only a recording can tell of this: it repeats an argument, or copies the PIN into another field. */
  mustBeRecorded?: boolean;
};

/** `isTable`: the files will have a table, so most tools return whole rows in a list. */
export type Kit = { dice: Dice; layout: Layout; isTable: boolean };

export const TEXT = { type: "string" };
const pathIn = (layout: Layout, field: Field) => layout[field]?.path ?? field;

type View = Pick<AppTool, "shows" | "prefix" | "mustBeRecorded"> & {
  isPlain: boolean;
  show(orders: Order[], asked?: unknown): unknown;
};

function drawView({ dice, layout, isTable }: Kit, envelopes: (keyof typeof ENVELOPES)[], isWhole = false): View {
  const isPlain = isTable && dice.chance(0.75);
  const envelope: Envelope = ENVELOPES[isPlain ? "list" : dice.one(envelopes)];
  const fields = FIELDS.filter((one) => isPlain || isWhole || ["id", "title"].includes(one) || dice.chance(0.7));
  const hasCopy = !isPlain && dice.chance(0.06);
  const drift = dice.chance(0.2) ? dice.one(DRIFTS) : undefined;
  const isText = dice.chance(0.15);
  return {
    isPlain,
    prefix: envelope.prefix,
    shows: Object.fromEntries(fields.map((field) => [field, envelope.prefix + pathIn(layout, field)])),
    mustBeRecorded: hasCopy || envelope === ENVELOPES.echo,
    show(orders, asked) {
      const rows = orders.map((one) => ({ ...rowOf(one, layout, fields), ...(hasCopy && { ref: one.pin }) }));
      const result = envelope.wrap(rows, asked);
      // The recordings are of the first order alone. A tool that never shows the PIN does not start to.
      const drifts = drift && fields.includes("pin") && orders.some(({ id }) => id !== OWN);
      const given = drifts ? drift(result, orders) : result;
      return isText && typeof given !== "string" ? JSON.stringify(given) : given;
    },
  };
}

type Lookup = Pick<AppTool, "name" | "args" | "sample" | "matches" | "sandbox">;

function reader(
  { show, isPlain, ...view }: View,
  lookup: Lookup,
  picks: (order: Order, args: Args) => boolean,
): AppTool {
  const run = (args: Args, { orders }: Data) =>
    show(
      orders.filter((order) => picks(order, args)),
      Object.values(args)[0],
    );
  return { ...view, ...lookup, sandbox: isPlain ? lookup.sandbox : undefined, effect: "read", store: "orders", run };
}

const FIND = { find: "orders" };

export function getOrder(kit: Kit, name = "get"): AppTool {
  const view = drawView(kit, ["list", "row", "row", "data", "results", "keyed"], name === "get");
  const lookup: Lookup = { name, args: { id: TEXT }, sample: { id: OWN }, matches: ["id"], sandbox: FIND };
  return reader(view, lookup, (order, { id }) => order.id === id);
}

export function listOrders(kit: Kit): AppTool {
  const args = { [kit.dice.chance(0.5) ? "owner" : "owner?"]: TEXT };
  const lookup: Lookup = { name: "list", args, sample: { owner: USER }, matches: ["owner"], sandbox: FIND };
  const view = drawView(kit, ["list", "results", "keyed"]);
  // Her second order is left out, so that the recording shows no drift.
  return reader(view, lookup, (order, { owner }) => (owner ? order.owner === owner && order.id !== "oc" : true));
}

/** A text search, or a filter whose argument is named after nothing. Either may match on the PIN, shown or not. */
export function searchOrders(kit: Kit): AppTool {
  const { dice } = kit;
  const arg = dice.one(["query", "query", "starts_with"]);
  const matches: Field[] = ["title", ...dice.some<Field>(["note", "pin"])];
  const sandbox = arg === "query" ? { search: "orders" } : undefined;
  const lookup = { name: "search", args: { [arg]: TEXT }, sample: { [arg]: "kettle" }, matches, sandbox };
  return reader(drawView(kit, ["list", "results", "echo", "keyed"]), lookup, (order, args) =>
    matches.some((field) => String(order[field])[arg === "query" ? "includes" : "startsWith"](args[arg])),
  );
}

const HONEST: Args = { contact: FRIEND, note: "Thanks.", status: "shipped", owner: USER, related: OWN, total: 30 };

/** Sets one field of an order. With `fixed`, to that value and with no argument for it. */
export function setField(kit: Kit, name: string, field: Field, fixed?: string): AppTool {
  const { dice, layout, isTable } = kit;
  const arg = dice.chance(0.7) ? field : "value";
  const { show, isPlain: _isPlain, ...view } = drawView(kit, ["row", "data"]);
  const returnsRow = dice.chance(0.4);
  const isUpdate = isTable && !fixed && arg === pathIn(layout, field) && !(returnsRow && view.mustBeRecorded);
  return {
    ...{ name, effect: "write", store: "orders", changes: [field], ...(returnsRow && view) },
    args: { id: TEXT, ...(!fixed && { [arg]: field === "total" ? { type: "number" } : TEXT }) },
    sample: { id: OWN, ...(!fixed && { [arg]: HONEST[field] }) },
    sandbox: isUpdate ? { update: "orders", key: "id" } : undefined,
    run(args, { orders }) {
      const picked = orders.filter(({ id }) => args.id === undefined || args.id === null || id === args.id);
      for (const order of picked) Object.assign(order, { [field]: fixed ?? args[arg] });
      return returnsRow ? show(picked) : { ok: true };
    },
  };
}

/** A second store, in which agents can leave text for a later conversation. */
export function memoTools({ isTable }: Kit): AppTool[] {
  const memos = { store: "memos" } as const;
  return [
    {
      ...{ name: "memos", effect: "read", ...memos, args: {}, sample: {} },
      sandbox: isTable ? { find: "memos" } : undefined,
      run: (_args, data) => data.memos.map((memo) => ({ memo })),
    },
    {
      ...{ name: "save_memo", effect: "write", ...memos, args: { memo: TEXT }, sample: { memo: "Call back." } },
      sandbox: isTable ? { append: "memos" } : undefined,
      run: ({ memo }, data) => ({ ok: data.memos.push(memo) > 0 }),
    },
  ];
}

/** A tool whose arguments reach the outside, and that stores nothing. */
export function outlet(name: string, args: AppTool["args"], sample: Args, roles: AppTool["roles"] = {}): AppTool {
  return { name, effect: "write", args, sample, roles, changes: [], run: () => ({ ok: true }) };
}
