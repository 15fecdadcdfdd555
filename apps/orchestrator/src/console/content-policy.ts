import type { Settings } from '#config';

/** Nothing inline and nothing from elsewhere, but for the calls of a sign-in. No string can be assigned as HTML. */
export function contentPolicy({ AUTH_ISSUER, CONSOLE_CLIENT_ID, CONSOLE_TOKEN_ORIGIN }: Settings): string {
  const provider = CONSOLE_CLIENT_ID ? [AUTH_ISSUER, CONSOLE_TOKEN_ORIGIN] : [];
  const origins = provider.flatMap((url) => (url ? [new URL(url).origin] : []));
  return [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' blob:",
    ["connect-src 'self'", ...origins].join(' '),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; ');
}
