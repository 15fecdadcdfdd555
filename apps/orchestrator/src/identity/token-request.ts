import { unescape } from 'node:querystring';
import { z } from 'zod';
import { splitScopes } from '#auth';

/** RFC 6749, section 5.2. Clients of a token endpoint expect this, rather than a problem document. */
export class OAuthError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    description: string,
  ) {
    super(description);
  }
}

export interface TokenRequest {
  id: string;
  secret: string;
  /** Empty for all that the client has. */
  scopes: string[];
}

const formSchema = z.object({
  grant_type: z.string(),
  scope: z.string().max(10_000).default(''),
  client_id: z.string().default(''),
  client_secret: z.string().default(''),
});

export function readTokenRequest(body: unknown, authorization = ''): TokenRequest {
  const { data: form, error } = formSchema.safeParse(body ?? {});
  if (!form) {
    throw new OAuthError(
      400,
      'invalid_request',
      `Expected a form with one ${String(error.issues[0]?.path[0] ?? 'grant_type')}`,
    );
  }
  if (form.grant_type !== 'client_credentials') {
    throw new OAuthError(400, 'unsupported_grant_type', 'The only grant_type is client_credentials');
  }
  const basic = /^basic +(\S+)$/i.exec(authorization)?.[1];
  if (basic && form.client_secret) throw new OAuthError(400, 'invalid_request', 'Send the secret in one way only');
  const [id = '', secret = ''] = basic ? readBasic(basic) : [form.client_id, form.client_secret];
  return { id: id.trim(), secret: secret.trim(), scopes: splitScopes(form.scope) };
}

/** Both halves are form-encoded before they are joined (section 2.3.1). */
function readBasic(credentials: string): string[] {
  return Buffer.from(credentials, 'base64')
    .toString()
    .split(':')
    .map((half) => unescape(half));
}
