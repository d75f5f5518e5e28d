import { extname } from "node:path";
import { UserError } from "../../support/errors.js";
import { readText } from "../../system/files/read-text.js";

const LANGUAGES: [RegExp, string][] = [
  [/^\.(py|ipynb)$/i, "Python"],
  [/^\.[cm]?tsx?$/i, "TypeScript"],
  [/^\.[cm]?jsx?$/i, "JavaScript"],
  [/^\.(go|rs|java|kt|cs|rb|php|swift)$/i, "source"],
];

/** For each library that the code may use: how to have it write what import reads. */
const WAYS: [uses: RegExp, way: string][] = [
  [/FastMCP|McpServer|@modelcontextprotocol|mcp\.server/, 'Name the command that starts it: --mcp-command "COMMAND".'],
  [
    /lang(chain|graph)/,
    'Save its tools with convert_to_openai_tool (convertToOpenAITool in JavaScript), and as a log the state\'s "messages" or your LangSmith runs.',
  ],
  [/\bcrewai\b/, "Import its config folder or crew.jsonc, and as a log its OpenInference spans."],
  [/\bautogen/, "Save team.dump_component().model_dump_json()."],
  [/google[./]adk/, "Import its root_agent.yaml if it has one, and as a log a session saved as JSON."],
  [/from ["']ai["']|@ai-sdk/, "Save each conversation's messages, with those of the result, as a line of JSON."],
  [/\b(fastapi|FastAPI)\b/, "Save its /openapi.json."],
];

/** Import runs no code, so for a file of code it says how to get what the code holds. */
export function refuseSourceCode(path: string): void {
  const language = LANGUAGES.find(([ending]) => ending.test(extname(path)))?.[1];
  if (language === undefined) return;
  const text = readText(path);
  const hint = [
    ...WAYS.filter(([uses]) => uses.test(text)).map(([, way]) => way),
    'Any program can save the "tools" that it sends to its model as tools.json, and each conversation as a line {"messages": [...]} of logs.jsonl.',
    "Import those files. See docs/import.md.",
  ];
  const message = `"${path}" is ${language} code, which import neither runs nor reads.`;
  throw new UserError("source-code", message, { hint: hint.join(" ") });
}
