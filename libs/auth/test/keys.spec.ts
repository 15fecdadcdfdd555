import { calculateJwkThumbprint } from 'jose';
import { describe, expect, it } from 'vitest';
import { type Environment, loadSettings } from '#config';
import { Keyring } from '../src/keys/keyring.js';
import { SecretBox } from '../src/keys/secret-box.js';
import { generateSecret } from '../src/keys/secrets.js';
import { PublicKey, SigningKey } from '../src/keys/signing-key.js';
import { environmentFor, generateNetworkSecrets } from '../src/network-secrets.js';

const [secret, other] = [generateSecret(), generateSecret()];
const keyringOf = (env: Environment) => new Keyring(loadSettings({ DATABASE_URL: 'postgres://unused', ...env }));

describe('a signing key', () => {
  it('follows from its secret, and is named by its thumbprint', async () => {
    const { public: key } = new SigningKey(secret);
    expect(key.id).toBe(await calculateJwkThumbprint(key.jwk));
    expect(PublicKey.parse(String(new SigningKey(secret).public))?.id).toBe(key.id);
    expect(new SigningKey(other).public.id).not.toBe(key.id);
  });

  it('signs for one purpose only', () => {
    const key = new SigningKey(secret);
    const signature = key.sign('attestation', 'text');
    expect(key.public.verifies('attestation', 'text', signature)).toBe(true);
    expect(key.public.verifies('enrolment', 'text', signature)).toBe(false);
  });
});

describe('a secret box', () => {
  const encrypted = new SecretBox([secret]).encrypt('pass\0word 🐦', 'row 1');

  it('opens what an earlier key encrypted', () => {
    expect(new SecretBox([other, secret]).decrypt(encrypted, 'row 1')).toBe('pass\0word 🐦');
  });

  it.each([
    ['another key', other, encrypted, 'row 1'],
    ['another place', secret, encrypted, 'row 2'],
    ['a shortened value', secret, encrypted.slice(0, -4), 'row 1'],
    ['nothing', secret, '', 'row 1'],
  ])('does not open with %s', (_case, key, text, context) => {
    expect(() => new SecretBox([key]).decrypt(text, context)).toThrow(/cannot be decrypted/);
  });
});

describe("an app's settings", () => {
  it.each([
    [{}, /AUTH_TRUSTED_KEYS, AUTH_ROOT_KEY or AUTH_ISSUER: one is required/],
    [{ AUTH_ROOT_KEY: 'changeme' }, /AUTH_ROOT_KEY: expected at least 32 random/],
    [{ AUTH_TRUSTED_KEYS: secret }, /AUTH_TRUSTED_KEYS: expected P-256 public keys$/],
    [{ AUTH_ROOT_KEY: secret, ORCHESTRATOR_URL: 'http://orchestrator.test' }, /AUTH_APP_KEY: required/],
    [{ AUTH_ISSUER: 'https://idp.test' }, /AUTH_AUDIENCE: required/],
    [{ AUTH_ISSUER: 'https://idp.test', AUTH_AUDIENCE: 'a' }, /AUTH_TENANT_CLAIM: required with AUTH_ISSUER/],
    [{ AUTH_ISSUER: 'http://127.0.0.1.idp.test', AUTH_AUDIENCE: 'a' }, /AUTH_ISSUER: expected https/],
    [{ AUTH_ISSUER: 'https://idp.test', AUTH_AUDIENCE: 'a', AUTH_TENANT_CLAIM: 'none' }, /AUTH_DATA_KEY: required/],
    [{ AUTH_TRUSTED_KEYS: new SigningKey(secret).public.toString() }, /AUTH_DATA_KEY: required/],
    [{ AUTH_ALLOW_ANONYMOUS: 'true', HOST: '0.0.0.0' }, /HOST must be a loopback address/],
    [{ AUTH_ALLOW_ANONYMOUS: 'true', HOST: '::' }, /HOST must be a loopback address/],
  ])('are refused when unsafe or incomplete: case %#', (env, message) => {
    expect(() => keyringOf(env)).toThrow(message);
  });

  it.each(['127.0.0.1', '::1', 'localhost'])('may allow anonymous callers on %s', (HOST) => {
    expect(keyringOf({ AUTH_ALLOW_ANONYMOUS: 'true', HOST }).anchors).toEqual([]);
  });

  it("hold the root key only for the orchestrator, and no other app's key", () => {
    const secrets = generateNetworkSecrets();
    const [echo, orchestrator] = [environmentFor(secrets, 'echo'), environmentFor(secrets, 'orchestrator')];
    expect(orchestrator.AUTH_ROOT_KEY).toBe(secrets.rootKey);
    expect(JSON.stringify(echo)).not.toContain(secrets.rootKey);
    expect(echo.AUTH_APP_KEY).not.toBe(orchestrator.AUTH_APP_KEY);
  });
});
