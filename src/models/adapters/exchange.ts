import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import { Agent, type Dispatcher, request } from "undici";
import { messageOf, RunError } from "../../support/errors.js";
import { isObject } from "../../support/json.js";
import type { Endpoint } from "../endpoint.js";
import { Fault } from "../fault.js";
import { redact } from "./classify.js";

export type Exchanged = { status: number; headers: Dispatcher.ResponseData["headers"]; text: string };

// By default undici gives up after 300 seconds, whatever the deadline is.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

const UNREACHABLE = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|CONNECT_TIMEOUT|CERT|SSL/;
// Some gateways turn away a request that has no user agent.
const USUAL_HEADERS = { "user-agent": "undici", "accept-encoding": "gzip, br" };
const JSON_HEADERS = { accept: "application/json", "content-type": "application/json" };

/** One POST and its whole response. It avoids `fetch`, whose web streams cost several times the CPU. */
export async function exchange(endpoint: Endpoint, url: string, init: RequestInit): Promise<Exchanged> {
  const given = endpoint.onlyHeaders
    ? { ...JSON_HEADERS, ...endpoint.onlyHeaders }
    : Object.fromEntries(new Headers(init.headers));
  try {
    const response = await request(url, {
      method: "POST",
      body: String(init.body),
      headers: { ...USUAL_HEADERS, ...given },
      // A followed redirect would carry the prompt, and `x-api-key`, to a host that the user did not name.
      maxRedirections: 0,
      signal: init.signal,
      dispatcher,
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
  const hint = "Check that the server is running, and that the address is right.";
  const fatal = UNREACHABLE.test(`${code} ${reason}`)
    ? new RunError("model-unreachable", `Cannot reach ${endpoint.url.origin} (${reason}).`, { hint })
    : undefined;
  return new Fault("transient", `the connection failed: ${reason}`, { fatal });
}
