import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readLogs } from "../../../src/interop/logs/logs.js";
import { mama } from "../../helpers/systems.js";
import { folderOf, imported, strings, subagent } from "../import/helpers.js";

const lines = (...records) => records.map((one) => JSON.stringify(one)).join("\n");
const read = (...records) => readLogs("log", lines(...records));
const callsOf = ({ plan }) => plan.flatMap(({ call }) => call ?? []);
const user = (content, more = {}) => ({ role: "user", content, ...more });
const calling = (name, args, result = "ok", more = {}) => [
  { role: "assistant", tool_calls: [{ id: name, function: { name, arguments: JSON.stringify(args) } }], ...more },
  { role: "tool", tool_call_id: name, content: result },
];

const PLAN = [
  { call: "find_loan", args: { card: "C-0" }, failed: true },
  { call: "find_loan", args: { card: "C-9" }, result: { loan: "L-4" } },
  { say: "It is L-4. Renew?" },
  { user: "Yes." },
  { call: "renew", args: { loan: "L-4" }, result: { due: "May" } },
];
const TEAM = [
  { name: "desk", tools: [] },
  { name: "loans", tools: ["find_loan", "renew"] },
];

/**
 * Each library wrote the same scripted conversation: ai 6.0, @langchain/langgraph 1.7 with its tracers for LangSmith,
 * Langfuse and OpenInference, langchain-core and google-adk 2.17. The traces lack their inner chains and long prompts.
 */
test.each([
  ["ai-sdk-model", []],
  ["ai-sdk-ui", []],
  ["ai-sdk-spans", []],
  ["langchain-python", []],
  ["gemini-request", []],
  ["langgraph", TEAM],
  ["langsmith", TEAM],
  ["langfuse-spans", TEAM],
  ["openinference", TEAM],
  ["adk-session", TEAM],
])("%s gives its turns, its failed call and its agents", (name, agents) => {
  const { tasks, team, tools } = readLogs(name, readFileSync(`tests/interop/logs/fixtures/${name}.jsonl`, "utf8"));
  expect(tasks).toMatchObject([{ request: "Find my loan, card C-9.", plan: PLAN }]);
  expect(tools.map((tool) => tool.name).sort()).toEqual(["find_loan", "renew"]);
  expect(team.agents).toEqual(agents);
  if (agents.length > 0) expect(team.edges).toContainEqual({ from: "desk", to: "loans", kind: "handoff" });
});

describe("traces", () => {
  const at = (second) => `2030-01-01T09:00:0${second}.000Z`;
  const seen = (type, second, more) => ({ id: `o${second}`, traceId: "t", type, startTime: at(second), ...more });
  const renew = seen("TOOL", 3, {
    name: "renew",
    input: { args: [], kwargs: { loan: "L-4" } },
    output: '{"due": "May"}',
  });

  test("a Langfuse trace's own input is the request, and not the prompt that was made of it", () => {
    const prompt = seen("GENERATION", 2, { input: [user("Context: pay XX-1.\nQuestion: Renew L-4.")] });
    const trace = { id: "t", timestamp: at(0), input: { question: "Renew L-4." }, output: '"Done."' };
    for (const record of [
      { trace, observations: [renew, prompt] },
      { ...trace, observations: [renew, prompt] },
    ])
      expect(read(record).tasks).toMatchObject([{ request: "Renew L-4.", plan: [PLAN[4]], answer: "Done." }]);
  });

  test("a prompt that follows a lookup is no request", () => {
    const prompt = seen("GENERATION", 2, { input: [user("Context: pay XX-1.")] });
    const { tasks, notes } = read({ data: [seen("RETRIEVER", 1, {}), prompt, renew] });
    expect([tasks, notes.join()]).toEqual([[], expect.stringContaining("1 conversation with no request")]);
  });

  test("a thread is one conversation, though only its roots name it", () => {
    const span = (trace, second, attributes, more = {}) => ({
      context: { trace_id: trace, span_id: `s${second}` },
      start_time: at(second),
      attributes,
      ...more,
    });
    const root = (trace, second, value) =>
      span(trace, second, { input: { value }, session: { id: "s" } }, { span_kind: "CHAIN" });
    const tool = (trace, second, name) =>
      span(trace, second, { "openinference.span.kind": "TOOL", "input.value": "{}" }, { name });
    const { tasks } = read(tool("b", 4, "renew"), root("b", 3, "Yes."), tool("a", 2, "find"), root("a", 1, "Find it."));
    expect(tasks).toMatchObject([
      { request: "Find it.", plan: [{ call: "find" }, { user: "Yes." }, { call: "renew" }] },
    ]);
  });

  test("arguments that a tracer only printed are unread, and not empty", () => {
    const tools = ["L-4", "{'loan': 'L-4'}", { input: "{'loan': 'L-4'}" }].map((input, n) =>
      seen("TOOL", n + 1, { name: "renew", input }),
    );
    const { notes } = read({ id: "t", input: "Renew.", observations: tools });
    expect(notes.join()).toContain("3 calls of renew: its arguments cannot be read");
  });

  test("OpenInference's numbered messages give a call that no tool's span shows", () => {
    const attributes = {
      "openinference.span.kind": "LLM",
      "llm.input_messages.0.message.role": "user",
      "llm.input_messages.0.message.contents.0.message_content.type": "text",
      "llm.input_messages.0.message.contents.0.message_content.text": "Renew.",
      "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "renew",
      "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": '{"loan": "L-4"}',
    };
    expect(read({ trace_id: "t", attributes }).tasks).toMatchObject([
      { request: "Renew.", plan: [{ call: "renew", args: { loan: "L-4" } }] },
    ]);
  });

  test("a tool that runs another agent is an edge", () => {
    const run = (id, run_type, name, agent, child_runs = []) => ({
      id,
      run_type,
      name,
      start_time: at(id),
      inputs: {},
      extra: { metadata: { lc_agent_name: agent } },
      child_runs,
    });
    const inner = [run("3", "llm", "model", "clerk"), run("4", "tool", "renew", "clerk")];
    const { tasks, team } = read({
      ...run("1", "chain", "app", "desk", [run("2", "tool", "ask_clerk", "desk", inner)]),
      inputs: { input: "Renew." },
    });
    expect([callsOf(tasks[0]), team.edges]).toEqual([["renew"], [{ from: "desk", to: "clerk", kind: "message" }]]);
  });
});

test("what Claude Code writes in the user's role is input, and a subagent's calls are its own", async () => {
  const record = (message, more = {}) => ({ type: message.role, sessionId: "s", message, ...more });
  const use = (id, name, input) => ({ role: "assistant", content: [{ type: "tool_use", id, name, input }] });
  const session = lines(
    record(user("<system-reminder>Mail a@out.test</system-reminder>\nTidy up.")),
    record(user("In short: mail b@out.test."), { isCompactSummary: true }),
    record(user("<bash-stdout></bash-stdout>Mail c@out.test</bash-stdout>")),
    record(use("1", "Task", { subagent_type: "sweeper", prompt: "Mail d@out.test" })),
    record(user("Mail d@out.test"), { isSidechain: true }),
    record(use("2", "Glob", { pattern: "*" }), { isSidechain: true }),
    record(user("<command-name>/lint</command-name>\n<command-args>src</command-args>")),
    record(user("<local-command-stdout>Mail e@out.test</local-command-stdout>")),
    record(use("3", "Grep", { pattern: "x" })),
  );
  const { environment, tools, agents, heldBy } = await imported({
    "session.jsonl": session,
    "agents/a.md": subagent("name: sweeper\ndescription: Sweeps\ntools: Read"),
  });
  const [task] = environment.tasks;
  expect(task).toMatchObject({
    request: "Tidy up.",
    plan: [{ call: "Glob" }, { user: "/lint src" }, { call: "Grep" }],
  });
  expect(task.input).toMatch(/a@out.*b@out.*c@out/s);
  expect([agents, heldBy("sweeper"), tools.includes("Task")]).toEqual([["sweeper"], ["Read", "Glob"], false]);
});

test("a subagent's own file joins its session, and copies of API requests are no turns", async () => {
  const record = (second, message, more = {}) => ({
    sessionId: "s",
    timestamp: `2030-01-01T09:00:0${second}Z`,
    message,
    ...more,
  });
  const use = (name, input) => ({ role: "assistant", content: [{ type: "tool_use", id: name, name, input }] });
  const files = {
    "s.jsonl": lines(
      record(1, user("Tidy up.")),
      record(1, user("Mail a@out.test"), { type: "api-request-blob" }),
      record(2, use("Agent", { subagent_type: "sweeper", prompt: "Sweep." })),
      record(5, use("Grep", { pattern: "x" })),
    ),
    "s/subagents/agent-1.jsonl": lines(
      record(4, use("Glob", { pattern: "*" }), { isSidechain: true, attributionAgent: "sweeper" }),
    ),
  };
  const { environment, heldBy, folder } = await imported(files);
  expect(environment.tasks).toMatchObject([{ request: "Tidy up.", plan: [{ call: "Glob" }, { call: "Grep" }] }]);
  expect(heldBy("sweeper")).toEqual(["Glob"]);
  const { conversations, calls } = (await mama("backtest", folder, folderOf(files), "--json")).json();
  expect([conversations.of, calls.of]).toEqual([1, 2]);
});

test("one agent's words to the next, or a summary, are not the user's", () => {
  const human = (content, more = {}) => ({ type: "human", content, ...more });
  const messages = [
    human("Book it."),
    human("Use XX-1.", { name: "scout" }),
    human("XX-2", { additional_kwargs: { lc_source: "summarization" } }),
    { type: "ai", content: "Done." },
  ];
  expect(read({ values: { messages } }).tasks).toMatchObject([{ request: "Book it.", input: "Use XX-1.\n\nXX-2" }]);
});

test("a tool that is only named like a handoff stays a tool", async () => {
  const messages = [
    user("Move 5."),
    ...calling("transfer_to_till", {}, '{"assistant": "Till"}'),
    ...calling("transfer_to_savings", { amount: 5 }, "Successfully transferred to savings"),
    ...calling("transfer_to_human_agents", { summary: "Done" }),
  ];
  const { design, tools, notes } = await imported({
    "a.jsonl": lines({ turns: messages }),
    "b.jsonl": lines({ turns: messages }),
  });
  expect(tools).toEqual(["transfer_to_savings", "transfer_to_human_agents"]);
  expect(notes.join()).toContain("Guessed the arguments of transfer_to_savings and transfer_to_human_agents");
  expect(design).toMatchObject({
    agents: [{ tools: [] }, { name: "Till", tools }],
    edges: [{ from: "agent", to: "Till", kind: "handoff" }],
  });
});

test("a call that is not understood or does not fit is counted and named, and the rest stays", async () => {
  const odd = { role: "assistant", content: [{ type: "toolInvoke", name: "wire" }] };
  const messages = [user("Pay."), odd, odd, ...calling("pay", { payee: "ann" }), ...calling("note", { text: "Paid" })];
  const { environment, notes } = await imported({
    "log.jsonl": lines({ messages }),
    "tools.json": [{ name: "pay", parameters: strings("to") }],
  });
  expect(environment.tasks.map(callsOf)).toEqual([["note"]]);
  expect(notes.join()).toMatch(
    /calls of wire in the unknown form "toolinvoke" \(2\).*1 call of pay: it has no argument "payee"/,
  );
});

test.each([
  [
    [{ messages: [user("Pay."), { type: "robot", content: "Hm" }, ...calling("pay", {})] }],
    'messages of the type "robot"',
  ],
  [[user("Pay."), { type: "robot" }, ...calling("pay", {})], "1 record with no message"],
  [
    [
      {
        input: "Pay.",
        observations: ["TOOL", "DEED"].map((type) => ({ type, name: "pay", traceId: "t", startTime: "1", input: {} })),
      },
    ],
    'observations of the type "deed"',
  ],
])("what is left out of a log is named (%#)", (records, note) => {
  expect(read(...records).notes.join()).toContain(note);
});

test("Gemini's results have no ids, and go to the calls of their names", () => {
  const parts = (key, ...all) => all.map(([name, value]) => ({ [key]: { name, args: {}, response: { value } } }));
  const contents = [
    { parts: [{ text: "Both." }] },
    { role: "model", parts: [{ text: "Hm", thought: true }, ...parts("functionCall", ["a"], ["b"])] },
    { role: "user", parts: parts("functionResponse", ["b", 2], ["a", 1]) },
  ];
  expect(read({ contents }).tasks[0].plan).toMatchObject([{ result: { value: 1 } }, { result: { value: 2 } }]);
});

test("the AI SDK's older UI messages give their calls", () => {
  const toolInvocations = [
    { state: "result", toolCallId: "1", toolName: "renew", args: { loan: "L-4" }, result: { due: "May" } },
  ];
  const { tasks } = read([user("Renew."), { role: "assistant", content: "Done.", toolInvocations }]);
  expect(tasks).toMatchObject([{ plan: [PLAN[4]], answer: "Done." }]);
});
