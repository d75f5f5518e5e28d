import { isIP } from "node:net";
import { UserError } from "./errors.js";

export type Address = {
  /** The only form that may be printed. */
  shown: string;
  options: { host: string; port: number; db: number; username?: string; password?: string; tls?: object };
};

/** The text is never quoted in an error, since it may hold a password. */
export function parseAddress(
  text: string,
  env: Record<string, string | undefined> = process.env,
  flag = "queue",
): Address {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // A / ? or # in a password would put the rest of it into the path, and could make its start the host.
  const isPlain = url && url.hostname !== "" && /^\/?\d*$/.test(url.pathname) && !/[?#]/.test(text);
  const credentials = url && decoded(url.username, url.password);
  if (!isPlain || !credentials || !["redis:", "rediss:"].includes(url.protocol)) {
    const hint = "Write redis://HOST[:PORT][/DB], or rediss:// for TLS. A password is best put in MAMA_REDIS_PASSWORD.";
    throw new UserError(`bad-${flag}`, `--${flag} is not the address of a Redis server.`, { hint });
  }
  const [username, password] = credentials;
  const host = url.hostname.replace(/^\[|\]$/g, "");
  // Node names the host to a TLS server only if it is told to, and shared servers pick their tenant by that name.
  const tls = isIP(host) ? {} : { servername: host };
  return {
    shown: `${url.protocol}//${url.host}${url.pathname}`,
    options: {
      host,
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1)),
      username: username || undefined,
      password: password || env.MAMA_REDIS_PASSWORD || undefined,
      tls: url.protocol === "rediss:" ? tls : undefined,
    },
  };
}

/** For words that come from the server or its client. */
export function withoutPassword({ options: { password } }: Address, text: string): string {
  return password ? text.replaceAll(password, "***") : text;
}

function decoded(...parts: string[]): string[] | undefined {
  try {
    return parts.map(decodeURIComponent);
  } catch {
    return undefined;
  }
}
