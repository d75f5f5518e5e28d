import OpenAI from "openai";
import { type Client, playSideBySide } from "./client.js";
import { INSTRUCTIONS, jsonSchemaOf, REQUEST, TOOLS } from "./episode.js";

/** The least that an agent needs: the SDK as it comes, a loop, and a check of each call's arguments. */
export const client: Client = async (baseURL) => {
  const openai = new OpenAI({ baseURL, apiKey: "none", maxRetries: 0 });
  const tools = TOOLS.map((tool): OpenAI.ChatCompletionTool => {
    const { name, description } = tool;
    return { type: "function", function: { name, description, parameters: jsonSchemaOf(tool) } };
  });

  async function playOne(): Promise<void> {
    const messages: OpenAI.ChatCompletionMessageParam[] = [
      { role: "system", content: INSTRUCTIONS },
      { role: "user", content: REQUEST },
    ];
    for (;;) {
      const message = (await openai.chat.completions.create({ model: "mock", messages, tools })).choices[0]?.message;
      if (!message?.tool_calls) return;
      messages.push(message);
      for (const call of message.tool_calls.filter((one) => one.type === "function")) {
        const tool = TOOLS.find(({ name }) => name === call.function.name);
        tool?.parameters.parse(JSON.parse(call.function.arguments));
        messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(tool?.returns) });
      }
    }
  }
  return (episodes) => playSideBySide(episodes, playOne);
};
