import { z } from 'zod';
import { count, duration, flag, httpUrl, list } from './values.js';

const secret = z.string().regex(/^[\w+/=-]{32,}$/, 'expected at least 32 random base64 or hex characters');
const secrets = list.pipe(z.array(secret).min(1));

export const identity = {
  AUTH_ISSUER: httpUrl.optional().describe('Also trust this OIDC provider, found by discovery.'),
  AUTH_AUDIENCE: list.optional().describe("The audience, or audiences, that the provider's tokens must name."),
  AUTH_AUDIENCE_CLAIM: z.string().default('aud').describe("The provider's claim that holds the audience."),
  AUTH_SCOPE_PREFIX: z
    .string()
    .optional()
    .describe('What the provider puts before the name of a scope, such as `rookery/`.'),
  AUTH_SCOPE_CLAIMS: list.prefault('scope scp').describe("The provider's claims that hold scopes. Dots nest."),
  AUTH_SUBJECT_CLAIM: z.string().default('sub').describe("The provider's claim that names the user."),
  AUTH_TENANT_CLAIM: z
    .string()
    .optional()
    .describe("Required with `AUTH_ISSUER`: the provider's claim that names the tenant, or `none` for one tenant."),
  AUTH_ALLOW_ANONYMOUS: flag.default(false).describe('Serve requests that have no token. Only on loopback.'),

  AUTH_ROOT_KEY: secrets
    .optional()
    .describe("Secret, the orchestrator's alone. Signs tokens and enrolments. Earlier keys follow while it rotates."),
  AUTH_TRUSTED_KEYS: list.optional().describe('The public halves of `AUTH_ROOT_KEY`.'),
  AUTH_APP_KEY: secret.optional().describe("Secret, this app's alone. Signs its delegated calls and its cards."),
  AUTH_DATA_KEY: secrets
    .optional()
    .describe('Secret. Encrypts stored credentials and seals the audit log. Earlier keys follow, for older data.'),
  AUTH_ENROLMENTS: z
    .string()
    .optional()
    .describe('A JSON list of enrolments, which the orchestrator applies on start.'),
  AUTH_OPERATOR_CLIENT: z
    .string()
    .regex(/^client-[\da-f]{20}:[\w-]{32,}$/, 'expected ID:SECRET, as `rookery secrets` writes it')
    .optional()
    .describe("Secret, the orchestrator's alone. `ID:SECRET` of a client with every scope, which it creates once."),
  AUTH_TOKEN_URL: httpUrl.optional().describe("Where outside callers reach the orchestrator's token endpoint."),
  AUTH_TOKEN_TTL: duration.prefault('1h').describe('How long a token from the token endpoint lasts.'),
  AUTH_DELEGATION_TTL: duration.prefault('5m').describe('How long a delegated token lasts.'),
  AUTH_REFRESH: duration
    .prefault('10s')
    .describe("How often keys, enrolments and revocations are reread. The provider's keys: six times less often."),
  RETAIN_AUDIT: duration
    .optional()
    .describe("The whole network's audit rows are deleted after this long. Unset, never."),

  RATE_LIMIT_PER_SECOND: count.default(500).describe('Requests per caller and replica, with a burst of two seconds.'),
  AUTH_FAILURES_PER_SECOND: count
    .default(50)
    .describe('Failed authentications per address and replica, with a burst of ten seconds. More get 429.'),
  CORS_ORIGINS: list.optional().describe('Origins whose pages may call the app. Unset, none.'),
  TLS_CERT_FILE: z.string().optional().describe('A PEM certificate chain. HTTP and gRPC then use TLS.'),
  TLS_KEY_FILE: z.string().optional().describe("The certificate's private key."),
  TLS_CA_FILE: z.string().optional().describe("The authority behind the other apps' and clients' certificates."),
  TLS_REQUIRE_CLIENT_CERT: flag.default(false).describe('Mutual TLS: admit only certificates from `TLS_CA_FILE`.'),
};
