import { createHmac } from 'node:crypto';
import { generateNetworkSecrets, issueToken, type NetworkSecrets, SigningKey, userClaims } from '#auth';

/** Tokens that no route may accept. Each is the local user's, who may do everything, but for one fault. */
export async function badTokens(secrets: NetworkSecrets): Promise<Record<string, string | undefined>> {
  const key = new SigningKey(secrets.rootKey);
  const claims = userClaims({ sub: 'local', tenant: 'default', scopes: ['*'] });
  const [header, payload, signature] = (await key.signToken(claims, 600_000)).split('.');
  const encode = (json: object) => Buffer.from(JSON.stringify(json)).toString('base64url');
  const under = (alg: string) => `${encode({ alg, typ: 'JWT', kid: key.public.id })}.${payload}`;
  const publicPem = key.public.object.export({ format: 'pem', type: 'spki' });
  return {
    'no token': undefined,
    expired: await key.signToken(claims, -2000),
    'wrong audience': await key.signToken({ ...claims, aud: 'another' }, 600_000),
    'wrong issuer': await key.signToken({ ...claims, iss: 'https://another.test' }, 600_000),
    'alg none': `${under('none')}.`,
    'public key as HMAC secret': `${under('HS256')}.${createHmac('sha256', publicPem).update(under('HS256')).digest('base64url')}`,
    'altered claims': `${header}.${encode({ ...claims, exp: 9e9 })}.${signature}`,
    "another network's key": await issueToken(generateNetworkSecrets()),
  };
}
