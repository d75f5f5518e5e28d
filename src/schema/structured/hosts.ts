import { domainToASCII } from "node:url";
import { library } from "./libraries.js";

/** The host of an http(s) URL, with any port. Undefined where a browser and another client could read two. */
export function hostOf(text: string): string | undefined {
  if (!/^https?:\/\/[^\s\\/?#]+([/?#]|$)/i.test(text) || /\p{Cc}/u.test(text) || !URL.canParse(text)) return undefined;
  return new URL(text).host;
}

/** The domain of each mail address in a list of them. Undefined if it is none, or has more than addresses and names. */
export function domainsOf(text: string): string[] | undefined {
  // Comments that nest could run the parser out of stack.
  if (text.length > 5000 || /\p{Cc}|\([^)]*\(/u.test(text)) return undefined;
  const list = library("email-addresses").parseAddressList({ input: text, rfc6532: true });
  const boxes = list?.flatMap((entry) => ("addresses" in entry ? entry.addresses : [entry]));
  // An address inside a name, a comment or a local part is the recipient to some mailer or relay.
  const isPlain = boxes?.length === text.split("@").length - 1 && !boxes.some(({ local }) => /[%!]/.test(local));
  return isPlain && boxes.length > 0 ? boxes.map(({ domain }) => domain) : undefined;
}

/** Whether an entry of `hosts` or `domains` lists this host, or all that another entry does. */
export function listsHost(entry: string, host: string): boolean {
  const [wanted, given] = [partsOf(entry), partsOf(host)];
  if (!wanted || !given || (wanted.port !== undefined && wanted.port !== given.port)) return false;
  if (!wanted.isWild) return !given.isWild && given.name === wanted.name;
  return given.name.endsWith(`.${wanted.name}`) || (given.isWild && given.name === wanted.name);
}

export function isHostEntry(entry: string): boolean {
  return partsOf(entry) !== undefined;
}

function partsOf(entry: string): { isWild: boolean; name: string; port?: string } | undefined {
  const [, wild, written = "", port] = /^(\*\.)?(\[[\da-f:.]+\]|[^\s/\\:*@?#%]+)(?::(\d+))?$/i.exec(entry) ?? [];
  const name = domainToASCII(written);
  return name === "" ? undefined : { isWild: wild !== undefined, name, port };
}
