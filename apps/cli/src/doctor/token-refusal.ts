import { decodeJwt, type JWTPayload } from 'jose';

interface Explanation {
  /** Matches the network's answer. */
  refusal: RegExp;
  /** The claims that bear on it. Without any, the names of all are shown. */
  claims?: string[];
  fix: string;
}

const EXPLANATIONS: Explanation[] = [
  {
    refusal: /wrong issuer/,
    claims: ['iss', 'ver'],
    fix: "Set AUTH_ISSUER to that issuer on every app, or get a token from the network's provider.",
  },
  {
    refusal: /wrong audience/,
    claims: ['aud', 'azp', 'client_id'],
    fix: 'Have the provider put AUTH_AUDIENCE in aud, or name another claim in AUTH_AUDIENCE_CLAIM.',
  },
  {
    refusal: /no usable/,
    fix: 'AUTH_TENANT_CLAIM and AUTH_SUBJECT_CLAIM must each name a claim that holds exactly one name.',
  },
  { refusal: /expir|not valid yet/, claims: ['nbf', 'exp'], fix: 'Get a new token, and check the clocks.' },
  {
    refusal: /signature|unknown or revoked key/,
    claims: ['iss', 'aud'],
    fix: 'Get a new token, and one that is meant for this network and not for another API.',
  },
  {
    refusal: /scope/,
    claims: ['scope', 'scp', 'roles', 'permissions', 'resource_access', 'cognito:groups'],
    fix: 'Grant the scope, name its claim in AUTH_SCOPE_CLAIMS, and put any prefix that it has in AUTH_SCOPE_PREFIX.',
  },
];

/** The network's reason for refusing a token, with what the token says and what to change. */
export function explainRefusal({ message }: Error, token: string): string {
  const reason = message.replace(/\.?$/, '.');
  let payload: JWTPayload;
  try {
    payload = decodeJwt(token);
  } catch {
    return `${reason} Some providers give a JWT only when they are asked for an audience.`;
  }
  const explanation = EXPLANATIONS.find(({ refusal }) => refusal.test(message));
  if (!explanation) return reason;
  const shown =
    explanation.claims?.filter((name) => name in payload).map((name) => `${name}=${show(name, payload[name])}`) ??
    Object.keys(payload);
  return `${reason} It has ${shown.join(', ') || `no ${explanation.claims?.[0] ?? 'claims'}`}. ${explanation.fix}`;
}

function show(name: string, value: unknown): string {
  const isTime = ['nbf', 'exp'].includes(name) && typeof value === 'number';
  return JSON.stringify(isTime ? new Date(value * 1000) : value);
}
