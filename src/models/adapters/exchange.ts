import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import { Agent, type Dispatcher, ProxyAgent, request } from "undici";
import { memoize } from "../../support/collections.js";
import { messageOf, RunError } from "../../support/errors.js";
import { isObject } from "../../support/json.js";
import type { Endpoint } from "../endpoint.js";
import { Fault } from "../fault.js";
import { redact } from "./classify.js";

export type Exchanged = { status: number; headers: Dispatcher.ResponseData["headers"]; text: string };

const direct = new Agent();
// Many proxies allow a tunnel to port 443 only, so plain HTTP goes to them as an ordinary request.
const through = memoize((uri: string) => new ProxyAgent({ uri, proxyTunnel: false }));

const UNREACHABLE =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|CONNECT_TIMEOUT|CERT|SSL|Proxy (response \(40|Authentication)/;
// Some gateways turn away a request that has no user agent.
const USUAL_HEADERS = { "user-agent": "undici", "accept-encoding": "gzip, br" };
const JSON_HEADERS = { accept: "application/json", "content-type": "application/json" };

/** One request, by default a POST, and its whole response. It avoids `fetch`, whose web streams cost several times the CPU. */
export async function exchange(endpoint: Endpoint, url: string, init: RequestInit): Promise<Exchanged> {
  const given = endpoint.onlyHeaders
    ? { ...JSON_HEADERS, ...endpoint.onlyHeaders }
    : Object.fromEntries(new Headers(init.headers));
  try {
    const response = await request(url, {
      method: init.method === "GET" ? "GET" : "POST",
      body: init.body ? String(init.body) : undefined,
      headers: { ...USUAL_HEADERS, ...given },
      // A followed redirect would carry the prompt, and `x-api-key`, to a host that the user did not name.
      maxRedirections: 0,
      signal: init.signal,
      // By default undici gives up after 300 seconds, whatever the deadline is.
      headersTimeout: 0,
      bodyTimeout: 0,
      dispatcher: endpoint.proxy ? through(endpoint.proxy.href) : direct,
    });
    return { status: response.statusCode, headers: response.headers, text: await textOf(response) };
  } catch (error) {
    throw connectionFault(error, endpoint);
  }
}

async function textOf({ headers, body }: Dispatcher.ResponseData): Promise<string> {
  const coding = String(headers["content-encoding"]).toLowerCase();
  const decompress = coding === "br" ? brotliDecompress : /gzip|deflate/.test(coding) ? unzip : undefined;
  if (!decompress) return body.text();
  const bytes = await body.arrayBuffer();
  return bytes.byteLength === 0 ? "" : new TextDecoder().decode(await promisify(decompress)(bytes));
}

function connectionFault(cause: unknown, endpoint: Endpoint): Fault {
  const code = isObject(cause) && typeof cause.code === "string" ? cause.code : "";
  const reason = redact(messageOf(cause) || code, endpoint);
  const { url, proxy } = endpoint;
  const route = proxy ? `${url.origin} through the proxy ${proxy.host}` : url.origin;
  const hint = proxy
    ? `Check the proxy's address and password, or add ${url.hostname} to NO_PROXY.`
    : "Check that the server is running, and that the address is right.";
  const fatal = UNREACHABLE.test(`${code} ${reason}`)
    ? new RunError("model-unreachable", `Cannot reach ${route} (${reason}).`, { hint })
    : undefined;
  return new Fault("transient", `the connection failed: ${reason}`, { fatal });
}
