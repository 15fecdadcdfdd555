import { HttpException } from '@nestjs/common';

/** The guard's answer. Its message is for the caller, and never quotes the token. */
export class GuardRefusal extends HttpException {
  constructor(
    status: number,
    message: string,
    /** The guard sets these on an HTTP response itself. */
    readonly headers: Readonly<Record<string, string>>,
  ) {
    super(message, status);
  }
}

export class InvalidToken extends GuardRefusal {
  constructor(reason: string) {
    super(401, `The token ${reason}`, { 'www-authenticate': 'Bearer realm="rookery", error="invalid_token"' });
  }
}

export class Forbidden extends GuardRefusal {
  constructor(message: string, scopes: readonly string[] = []) {
    const scope = scopes.length > 0 ? `, scope="${scopes.join(' ')}"` : '';
    super(403, message, { 'www-authenticate': `Bearer realm="rookery", error="insufficient_scope"${scope}` });
  }
}

export const missingToken = () =>
  new GuardRefusal(401, 'A bearer token is required', { 'www-authenticate': 'Bearer realm="rookery"' });

export const tooMany = (what: string) => new GuardRefusal(429, `Too many ${what}`, { 'retry-after': '1' });

export const keysUnavailable = () =>
  new GuardRefusal(503, "The token cannot be checked now: its issuer's keys are unavailable", { 'retry-after': '1' });
