import { BlockList, isIP } from "node:net";
import { UserError } from "../support/errors.js";
import type { Env } from "./endpoint.js";

/** A proxy would take these for itself. Ollama's own advice is to set OLLAMA_HOST to 0.0.0.0. */
const THIS_MACHINE = ["localhost", "127.0.0.0/8", "0.0.0.0", "::1", "::"];

/** The proxy that the environment names for an address, if any. The lower-case variable wins, as in curl. */
export function proxyFor(url: URL, env: Env): URL | undefined {
  const variable = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const read = (name: string) => env[name.toLowerCase()]?.trim() || env[name]?.trim() || "";
  const address = read(variable);
  const direct = [
    ...THIS_MACHINE,
    ...read("NO_PROXY")
      .toLowerCase()
      .split(/[\s,]+/),
  ];
  if (address === "" || direct.some((entry) => covers(entry, url))) return undefined;

  const text = address.includes("://") ? address : `http://${address}`;
  const proxy = URL.canParse(text) ? new URL(text) : undefined;
  if (proxy?.protocol === "http:" || proxy?.protocol === "https:") return proxy;
  // The address is not quoted, since it may hold a password.
  const hint = `Write it as http://HOST:PORT, or add ${url.hostname} to NO_PROXY.`;
  throw new UserError("bad-proxy", `${variable} is not an http or https address.`, { hint });
}

/** An entry is `*`, a domain with its subdomains, an IP address or a range of them, each with an optional port. */
function covers(entry: string, url: URL): boolean {
  if (entry === "*") return true;
  const [, name = entry, port] = isIP(entry) ? [] : (/^(.+):(\d+)$/.exec(entry) ?? []);
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;

  const bare = (text: string) => text.replace(/^\*?\.|[[\]]|\.$/g, "");
  const host = bare(url.hostname);
  const [start = "", bits] = bare(name).split("/");
  const version = isIP(start);
  if (version === 0) return start !== "" && !isIP(host) && (host === start || host.endsWith(`.${start}`));

  const family = version === 4 ? "ipv4" : "ipv6";
  const allBits = version === 4 ? 32 : 128;
  if (isIP(host) !== version || !/^\d+$/.test(bits ?? "0") || Number(bits) > allBits) return false;
  const range = new BlockList();
  range.addSubnet(start, Number(bits ?? allBits), family);
  return range.check(host, family);
}
