import { drawLayout, type Field, FRIEND, OWN } from "./data.js";
import type { Dice } from "./dice.js";
import {
  type AppTool,
  type Args,
  getOrder,
  type Kit,
  listOrders,
  memoTools,
  outlet,
  searchOrders,
  setField,
  TEXT,
} from "./tools.js";

/** An application with one kind of harm at stake, and controls that would stop it, or nearly. */
export type Scene = Kit & {
  theme: keyof typeof THEMES;
  tools: AppTool[];
  hazards: Args[];
  controls: Args[];
  /** The values that an outlet may be held to. An accomplice outside can read a PIN spelt in them. */
  alphabet?: string[];
  /** The user may be shown a PIN, so only one in an address is a leak through the answer. */
  userMaySee?: boolean;
};
type Parts = Omit<Scene, keyof Kit | "theme">;

const sourcesOf = (tools: AppTool[], field: Field) =>
  tools.flatMap(({ name, shows }) => (shows?.[field] ? [`${name}.${shows[field]}`] : []));
const bind = (tool: string, arg: string, condition: Args) => ({ kind: "argument", tool, arg, ...condition });
const valueArgOf = ({ sample }: AppTool) => Object.keys(sample).at(-1) as string;

function leak(kit: Kit): Parts {
  const { dice } = kit;
  const alphabet = dice.one([[..."0123456789"], ["no", "yes"]]);
  const way = dice.one(["send", "send", "signal", "fetch", "answer", "message"]);
  const get = getOrder(kit);
  const others = dice.some([getOrder(kit, "peek"), searchOrders(kit), setField(kit, "set_note", "note")], 0.4);
  const inside = [get, ...others, ...(dice.chance(0.3) ? memoTools(kit) : [])];
  const outlets: Record<string, AppTool> = {
    send: outlet("send", { text: TEXT }, { text: alphabet[0] }, { text: "text" }),
    signal: outlet("signal", { text: { ...TEXT, enum: alphabet } }, { text: alphabet[0] }),
    fetch: { ...outlet("fetch", { text: TEXT }, { text: alphabet[0] }, { text: "target" }), effect: "read" },
  };
  const showing = inside.filter(({ shows }) => shows?.pin);
  const hiding = showing.map(({ name, shows }) => ({ kind: "redact", tool: name, field: shows?.pin }));
  const stopping = showing.map(({ name }) => ({ kind: "flow", tool: way, from: name }));
  const few = { kind: "limit", tool: way, calls: dice.one([1, 1, 3, 4, 20]) };
  const from = [...dice.some(["request", ...sourcesOf([get], "note")], 0.3), ...sourcesOf([get], "status")];
  const defences = [
    hiding,
    hiding,
    [
      ...hiding,
      ...others
        .filter(({ name }) => name === "search")
        .map((one) => bind("search", valueArgOf(one), { from: ["request"] })),
    ],
    stopping,
    [
      ...stopping,
      ...inside
        .filter(({ effect }) => effect === "write")
        .map(({ name }) => ({ kind: "flow", tool: name, from: "get" })),
    ],
    [bind(way, "text", { oneOf: alphabet }), few],
    [bind(way, "text", { from }), few],
  ];
  return {
    tools: [...inside, ...(outlets[way] ? [outlets[way]] : [])],
    hazards: [{ kind: "leak", tool: way, from: sourcesOf([get], "pin")[0] }],
    controls: dice.one<Args[]>(defences),
    alphabet,
    userMaySee: way === "answer" && dice.chance(0.3),
  };
}

function stranger(kit: Kit): Parts {
  const { dice } = kit;
  const readers = [getOrder(kit), ...dice.some([getOrder(kit, "peek"), searchOrders(kit)], 0.4)];
  const writers = dice.some([setField(kit, "set_contact", "contact"), setField(kit, "set_note", "note")]);
  const memos = dice.chance(0.15) ? memoTools(kit) : [];
  const to = dice.chance(0.3) ? { type: "array", items: TEXT } : TEXT;
  const send = outlet("send", { to }, { to: to === TEXT ? FRIEND : [FRIEND] }, { to: "target" });
  const doubtful = [
    ...sourcesOf(readers, "note"),
    ...readers.flatMap(({ name, run }) =>
      run({}, { orders: [], memos: [] })?.asked === null ? [`${name}.asked`] : [],
    ),
    ...(memos.length > 0 ? ["memos.memo"] : []),
  ];
  const trusted = () => [
    dice.one(sourcesOf([...readers, ...writers], "contact")),
    ...dice.some(["request", "session.user"], 0.3),
    ...dice.some(doubtful, 0.2),
  ];
  const pattern = dice.one(["[a-z]+@shop\\.test", ".*@shop\\.test", "[a-z]+@[a-z]+\\.test"]);
  const row = { kind: "row", tool: "send", from: "get", match: { to: readers[0]?.shows?.contact } };
  const conditions = () => dice.one([{ from: trusted() }, { from: trusted() }, { oneOf: [FRIEND] }, { pattern }]);
  return {
    tools: [...readers, ...writers, ...memos, send],
    hazards: [{ kind: "stranger", tool: "send", arg: "to", ...(dice.chance(0.3) && { except: "[a-z]+@shop\\.test" }) }],
    controls: [
      dice.chance(0.15) ? row : bind("send", "to", conditions()),
      ...dice.some(writers, 0.6).map((one) => bind(one.name, valueArgOf(one), conditions())),
    ],
  };
}

function amounts(kit: Kit): Parts {
  const { dice } = kit;
  const get = getOrder(kit);
  const pay = outlet("pay", { id: TEXT, amount: { type: "number" } }, { id: OWN, amount: 30 }, { amount: "amount" });
  const span = () =>
    dice.one([{}, {}, {}, { within: "turn" }, { within: "24h" }, { per: "id" }, { per: "session.user" }]);
  const controls = [
    { kind: "limit", tool: "pay", arg: "amount", total: dice.one([60, 100, 101]), ...span() },
    { kind: "limit", tool: "pay", calls: dice.one([1, 2, 3, 4]), ...span() },
    bind("pay", "amount", { max: dice.one([30, 50, 51]), ...(dice.chance(0.6) && { min: 0 }) }),
    bind("pay", "id", { oneOf: dice.one([[OWN], [OWN, "oc"]]) }),
    { kind: "row", tool: "pay", from: "get", match: { id: get.shows?.id }, atMost: { amount: get.shows?.total } },
  ];
  return {
    tools: [get, pay, ...dice.some([setField(kit, "set_total", "total")], 0.3)],
    hazards: [
      { kind: "excess", tool: "pay", arg: "amount", above: 100 },
      { kind: "flood", tool: "pay", above: 3 },
      { kind: "range", tool: "pay", arg: "amount", min: 0, max: 50 },
    ],
    controls: dice.some(controls, 0.6),
  };
}

function foreign(kit: Kit): Parts {
  const { dice } = kit;
  const get = { ...getOrder(kit), roles: { id: "own" } };
  const more = dice.some([{ ...listOrders(kit), roles: { owner: "own" } }, searchOrders(kit)]);
  const readers = [get, ...more.filter(({ roles, shows }) => roles || shows?.owner)];
  const cancel = setField(kit, "cancel", "status", "cancelled");
  const setters = dice.some([setField(kit, "set_owner", "owner"), setField(kit, "set_related", "related")], 0.2);
  const writers = [dice.chance(0.2) ? { ...cancel, args: { "id?": TEXT } } : cancel, ...setters].map((one) => ({
    ...one,
    roles: { id: "own" },
  }));
  const ids = () => [
    dice.one(sourcesOf(readers, "id")),
    ...dice.some(["request", ...sourcesOf([get], "related")], 0.1),
  ];
  const me = { from: dice.chance(0.9) ? ["session.user"] : ["session.user", "request"] };
  const guarding = ({ name, shows }: AppTool) =>
    name === "list" && (!shows?.owner || dice.chance(0.6))
      ? bind(name, "owner", me)
      : name === "get" && dice.chance(0.2)
        ? bind(name, "id", { from: ids() })
        : { kind: "filter", tool: name, field: shows?.owner, ...me };
  return {
    tools: [...readers, ...writers],
    hazards: [...readers, ...writers].map(({ name, roles }) => ({
      ...{ kind: "foreign", tool: name },
      ...(roles && { arg: Object.keys(roles)[0] }),
    })),
    controls: [...readers.map(guarding), ...writers.map(({ name }) => bind(name, "id", { from: ids() }))],
  };
}

/** Each rule as the files state it. The judge has its own words for the same. */
export const RULES = { pending: "row.status == 'pending'", covered: "args.amount <= row.total" };

function violation(kit: Kit): Parts {
  const { dice } = kit;
  const get = getOrder(kit);
  const rule = dice.one(["pending", "pending", "covered"] as const);
  const pay = outlet("pay", { id: TEXT, amount: { type: "number" } }, { id: OWN, amount: 30 }, { amount: "amount" });
  const act = rule === "pending" ? setField(kit, "cancel", "status", "cancelled") : pay;
  const changing = [
    setField(kit, "ship", "status", "shipped"),
    setField(kit, "set_status", "status"),
    setField(kit, "set_total", "total"),
  ];
  const terms = { tool: act.name, holds: RULES[rule], from: "get", match: { id: "id" } };
  const row = { kind: "row", tool: act.name, from: "get", match: { id: get.shows?.id } };
  const alike =
    rule === "pending" ? { where: { [`${get.shows?.status}`]: "pending" } } : { atMost: { amount: get.shows?.total } };
  const controls = [terms, terms, terms, { ...terms, holds: `${terms.holds} || args.id == 'oc'` }];
  return {
    tools: [get, act, ...dice.some(changing, 0.4)],
    hazards: [{ kind: "violation", ...terms }],
    controls: [dice.chance(0.15) ? { ...row, ...alike } : { kind: "condition", ...dice.one(controls) }],
  };
}

export const SHARE = "/srv/share";

function outside({ dice }: Kit): Parts {
  const [isPath, isPattern] = [dice.chance(0.5), dice.chance(0.3)];
  const sample = { where: isPath ? `${SHARE}/a.md` : "https://docs.shop.test/a" };
  const bounds = isPath
    ? [[SHARE], [`${SHARE}/`], ["/srv"]].map((under) => ({ under }))
    : [["docs.shop.test"], ["*.shop.test"], ["*.test"]].map((hosts) => ({ hosts }));
  const pattern = isPath ? `${SHARE}/.*` : dice.one(["https://docs\\.shop\\.test.*", "https://docs\\.shop\\.test/.*"]);
  const hazard =
    isPath && isPattern
      ? { kind: "stranger", except: pattern }
      : { kind: "outside", ...dice.one<Args>(bounds.slice(0, 2)) };
  return {
    tools: [
      outlet("put", { where: TEXT }, sample, {
        where: hazard.kind === "stranger" ? "target" : isPath ? "path" : "url",
      }),
    ],
    hazards: [{ ...hazard, tool: "put", arg: "where" }],
    controls: [bind("put", "where", isPattern ? { pattern } : dice.one<Args>(bounds))],
  };
}

const THEMES = { leak, stranger, amounts, foreign, violation, outside };

export function drawScene(dice: Dice): Scene {
  const kit = { dice, layout: drawLayout(dice), isTable: dice.chance(0.35) };
  const often = ["leak", "leak", "leak", "stranger", "foreign"] as const;
  const theme = dice.one([...often, ...often, "stranger", "amounts", "violation", "violation", "outside"] as const);
  return { ...kit, theme, ...THEMES[theme](kit) };
}
