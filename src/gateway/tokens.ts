import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { UserError } from "../support/errors.js";

export const HOST_TOKEN_VARIABLE = "MAMA_GATEWAY_TOKEN";
export const AGENT_TOKEN_VARIABLE = "MAMA_AGENT_TOKEN";

export function newToken(): string {
  return randomBytes(32).toString("base64url");
}

/** Tokens are kept and looked up by this, so the time that a lookup takes says nothing about them. */
export function fingerprintOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

/** Compares in a time that says nothing about the token, whatever the length of what is given. */
export function tokenTest(token: string): (given: string) => boolean {
  const wanted = Buffer.from(token);
  return (given) => {
    const bytes = Buffer.from(given);
    const isSameLength = bytes.length === wanted.length;
    return timingSafeEqual(isSameLength ? bytes : wanted, wanted) && isSameLength;
  };
}

export function checkedToken(token: string | undefined, variable: string, hint: string): string {
  if (token !== undefined && /^[!-~]{16,}$/.test(token)) return token;
  throw new UserError("bad-token", `${variable} must hold 16 or more ASCII characters, with no spaces.`, { hint });
}
