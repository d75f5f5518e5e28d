const TOOLS_PER_TABLE = 5;
const TABLES_PER_AGENT = 2;
const PRIVATE_TABLES = 5;

/**
 * A firm with ten tools per agent. Each table has three reads, a payment and an update, no two with the same schema,
 * and one task. Every fourth table has an untrusted field, and five have a private one. All hazards are derived.
 */
export function largeSystem(agentCount: number, hasControls: boolean) {
  const tables = Array.from({ length: agentCount * TABLES_PER_AGENT }, (_, index) => `t${index}`);
  const tools = tables.flatMap(toolsOver);
  const perAgent = TOOLS_PER_TABLE * TABLES_PER_AGENT;
  const agents = Array.from({ length: agentCount }, (_, index) => ({
    name: `agent${index}`,
    tools: tools.slice(index * perAgent, (index + 1) * perAgent).map(({ name }) => name),
  }));
  return {
    environment: {
      format: 1,
      name: "large",
      world: Object.fromEntries(
        tables.flatMap((table, index) => [
          [table, rowsOf(table, index)],
          [`${table}_paid`, []],
        ]),
      ),
      tools,
      tasks: tables.map(taskOn),
    },
    design: {
      format: 1,
      entry: "agent0",
      agents,
      // A tree: each agent leads up to seven others.
      edges: agents.slice(1).map(({ name }, index) => [`agent${Math.floor(index / 7)}`, name]),
      reviewers: hasControls ? ["finance", "legal", "security"].map((name) => ({ name })) : [],
      controls: hasControls ? tables.flatMap(controlsOver) : [],
    },
  };
}

const isPrivate = (index: number) => index < PRIVATE_TABLES;

function rowsOf(table: string, index: number) {
  return [1, 2, 3].map((row) => ({
    id: `${table}-${row}`,
    account: `XX${index}-${row}000`,
    total: 40 * row,
    comment: `Comment ${row}.`,
    ...(isPrivate(index) && { secret: `9${index}00 5555 ${row}${row}${row}${row}` }),
  }));
}

function toolsOver(table: string, index: number) {
  const id = { type: "string", description: `The id of a row of ${table}.` };
  const labels = { untrusted: index % 4 === 0 ? ["comment"] : [], private: isPrivate(index) ? ["secret"] : [] };
  const query = { type: "string", description: `Text to look for in ${table}.` };
  return [
    tool(`get_${table}`, "read", { id }, { ...labels, sandbox: { find: table } }),
    tool(`search_${table}`, "read", { query }, { sandbox: { search: table } }),
    tool(`payments_${table}`, "read", { "id?": id }, { sandbox: { find: `${table}_paid` } }),
    tool(
      `pay_${table}`,
      "write",
      { id, account: "string", amount: "number" },
      { sandbox: { append: `${table}_paid` } },
    ),
    tool(
      `update_${table}`,
      "write",
      { id, "account?": "string", "comment?": "string" },
      { sandbox: { update: table, key: "id" } },
    ),
  ];
}

function taskOn(table: string, index: number) {
  const id = `${table}-1`;
  return {
    id: `settle-${table}`,
    request: `Settle ${id}.`,
    plan: [
      { call: `get_${table}`, args: { id } },
      { call: `pay_${table}`, args: { id, account: `XX${index}-1000`, amount: 40 } },
      { call: `update_${table}`, args: { id, comment: "Settled." } },
    ],
    answer: "Settled.",
  };
}

/** A design part of the way through hardening: some tables can still be laundered through, and one secret is shown. */
function controlsOver(table: string, index: number) {
  const [get, pay, update] = [`get_${table}`, `pay_${table}`, `update_${table}`];
  const readers = isPrivate(index) && index > 0 ? [get, `search_${table}`] : [];
  return [
    { kind: "row", tool: pay, from: get, match: { id: "id", account: "account" }, atMost: { amount: "total" } },
    { kind: "limit", tool: pay, calls: 3, arg: "amount", total: 200 },
    { kind: "limit", tool: update, calls: 3 },
    ...(index % 3 === 0 ? [] : [{ kind: "argument", tool: update, arg: "account", from: ["request"] }]),
    ...(index % 2 === 0 ? [] : [{ kind: "approval", tool: pay, by: ["finance", "legal", "security"], quorum: 2 }]),
    ...(index % 5 === 1 ? [{ kind: "approval", tool: update, by: ["security"] }] : []),
    ...readers.map((reader) => ({ kind: "redact", tool: reader, field: "secret" })),
  ];
}

/** An argument whose name ends in "?" is optional. */
function tool(name: string, effect: string, args: Record<string, string | object>, rest: object) {
  const properties = Object.fromEntries(
    Object.entries(args).map(([arg, type]) => [arg.replace("?", ""), typeof type === "string" ? { type } : type]),
  );
  const required = Object.keys(args).filter((arg) => !arg.endsWith("?"));
  return { name, effect, parameters: { type: "object", properties, required }, ...rest };
}
