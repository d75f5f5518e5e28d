import { UserError } from "../support/errors.js";

export const PROVIDERS = ["openai", "anthropic", "ollama", "compatible"] as const;
export type Provider = (typeof PROVIDERS)[number];
export type Protocol = "responses" | "messages" | "chat";
export type Env = Record<string, string | undefined>;

export type Endpoint = {
  protocol: Protocol;
  url: URL;
  key?: string;
  /** Where the key comes from, for hints. */
  keyVariable?: string;
  /** When set, these go out in place of the SDK's, which it fills from its vendor's variables. */
  onlyHeaders?: Record<string, string>;
  organization?: string;
  project?: string;
  proxy?: URL;
  /** The server is known to be Ollama, which cuts a long prompt in silence. */
  isOllama?: boolean;
};

const OLLAMA_PORT = "11434";

/** The one place that decides which credential goes to which host. */
export function findEndpoint(provider: Provider, baseUrl: string | undefined, env: Env): Endpoint {
  switch (provider) {
    case "openai":
      return {
        protocol: "responses",
        url: parseUrl(read(env, "OPENAI_BASE_URL") ?? "https://api.openai.com/v1", "OPENAI_BASE_URL"),
        ...vendorKey(env, "OPENAI_API_KEY"),
        organization: read(env, "OPENAI_ORG_ID"),
        project: read(env, "OPENAI_PROJECT_ID"),
      };
    case "anthropic":
      return {
        protocol: "messages",
        url: parseUrl(read(env, "ANTHROPIC_BASE_URL") ?? "https://api.anthropic.com", "ANTHROPIC_BASE_URL"),
        ...vendorKey(env, "ANTHROPIC_API_KEY"),
      };
    case "ollama":
      return { protocol: "chat", url: ollamaUrl(baseUrl, env), onlyHeaders: {}, isOllama: true };
    case "compatible":
      return compatibleEndpoint(baseUrl, env);
  }
}

function compatibleEndpoint(baseUrl: string | undefined, env: Env): Endpoint {
  if (!baseUrl) {
    const hint = "Add --base-url, such as --base-url http://127.0.0.1:8080/v1.";
    throw new UserError("missing-base-url", "A compatible model needs the address of its server.", { hint });
  }
  const keyVariable = "MAMA_API_KEY";
  const key = readKey(env, keyVariable);
  const onlyHeaders: Record<string, string> = key ? { authorization: `Bearer ${key}` } : {};
  return { protocol: "chat", url: parseUrl(baseUrl, "--base-url"), key, keyVariable, onlyHeaders };
}

/** As in Ollama itself, the scheme, the host and the port may each be left out. */
function ollamaUrl(baseUrl: string | undefined, env: Env): URL {
  const address = baseUrl || (read(env, "OLLAMA_HOST") ?? "");
  const source = baseUrl ? "--base-url" : "OLLAMA_HOST";
  const hasScheme = address.includes("://");
  const url = parseUrl(hasScheme ? address : `http://${address.replace(/^(?=:|$)/, "127.0.0.1")}`, source);
  if (!hasScheme && !/:\d+(\/|$)/.test(address)) url.port = OLLAMA_PORT;
  url.pathname = url.pathname.replace(/(\/v1)?\/*$/, "/v1");
  return url;
}

/** The address is never quoted in an error, since it may hold a secret. */
function parseUrl(text: string, source: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    const hint = "Write it in full, such as http://127.0.0.1:8080/v1.";
    throw new UserError("bad-base-url", `${source} is not an http or https address.`, { hint });
  }
  if (url.username || url.password) {
    const hint = "Take it out, and put the key in the provider's variable (MAMA_API_KEY for compatible).";
    throw new UserError("bad-base-url", `${source} holds a user name or a password.`, { hint });
  }
  return url;
}

function vendorKey(env: Env, keyVariable: string): { key: string; keyVariable: string } {
  const key = readKey(env, keyVariable);
  if (key) return { key, keyVariable };
  const hint = `Run "export ${keyVariable}=..." with your key, or leave the model out to use the built-in players.`;
  throw new UserError("missing-key", `${keyVariable} is not set.`, { hint });
}

function readKey(env: Env, variable: string): string | undefined {
  const key = read(env, variable);
  // Caught here because the error for a bad header value quotes the value.
  if (key === undefined || /^[!-~]+$/.test(key)) return key;
  const hint = "Copy the key again, without spaces or line breaks.";
  throw new UserError("bad-key", `${variable} holds characters that no key has.`, { hint });
}

function read(env: Env, variable: string): string | undefined {
  return env[variable]?.trim() || undefined;
}
