import { BlockList, isIPv6 } from 'node:net';
import { Injectable } from '@nestjs/common';
import { SealKeys } from '#audit';
import { hostOf, Settings, SettingsError } from '#config';
import { deriveKey } from './secrets.js';
import { PublicKey, SigningKey } from './signing-key.js';

/** The keys that an app's settings give it. There are no defaults: unsafe or incomplete settings stop the app. */
@Injectable()
export class Keyring {
  /** Every token and enrolment of the network leads back to one of these. */
  readonly anchors: readonly PublicKey[];
  readonly root?: SigningKey;
  readonly app?: SigningKey;
  readonly dataKeys: readonly string[];

  constructor(settings: Settings) {
    const problems = [...problemsOf(settings), ...providerProblems(settings)];
    if (problems.length > 0) throw new SettingsError(...problems);
    const { AUTH_ROOT_KEY = [], AUTH_TRUSTED_KEYS = [], AUTH_APP_KEY, AUTH_DATA_KEY } = settings;
    const roots = AUTH_ROOT_KEY.map((secret) => new SigningKey(secret));
    const anchors = [
      ...roots.map((root) => root.public),
      ...AUTH_TRUSTED_KEYS.flatMap((t) => PublicKey.parse(t) ?? []),
    ];
    this.anchors = [...new Map(anchors.map((key) => [key.id, key])).values()];
    this.root = roots[0];
    this.app = AUTH_APP_KEY ? new SigningKey(AUTH_APP_KEY) : undefined;
    this.dataKeys = AUTH_DATA_KEY ?? AUTH_ROOT_KEY.map((secret) => deriveKey(secret, 'data').toString('base64url'));
  }
}

export function sealKeysOf({ dataKeys }: Pick<Keyring, 'dataKeys'>): SealKeys {
  return new SealKeys(dataKeys.map((secret) => deriveKey(secret, 'audit')));
}

function problemsOf(settings: Settings): string[] {
  const { AUTH_ISSUER, AUTH_ALLOW_ANONYMOUS, AUTH_TRUSTED_KEYS, ORCHESTRATOR_URL } = settings;
  const hasAnchor = settings.AUTH_ROOT_KEY ?? AUTH_TRUSTED_KEYS;
  const toJoin = 'required with ORCHESTRATOR_URL; `rookery enrol` gives it';
  const checks: [failed: unknown, problem: string][] = [
    [
      !hasAnchor && !AUTH_ISSUER && !AUTH_ALLOW_ANONYMOUS,
      'AUTH_TRUSTED_KEYS, AUTH_ROOT_KEY or AUTH_ISSUER: one is required, or no token could be verified',
    ],
    [
      // In a network the orchestrator seals for every app. An app that serves alone has nobody else.
      (AUTH_ISSUER ?? AUTH_TRUSTED_KEYS) && !(settings.AUTH_DATA_KEY ?? settings.AUTH_ROOT_KEY ?? ORCHESTRATOR_URL),
      'AUTH_DATA_KEY: required to seal the audit log; `openssl rand -hex 32` gives one',
    ],
    [AUTH_TRUSTED_KEYS?.some((text) => !PublicKey.parse(text)), 'AUTH_TRUSTED_KEYS: expected P-256 public keys'],
    [ORCHESTRATOR_URL && !hasAnchor, `AUTH_TRUSTED_KEYS: ${toJoin}`],
    [ORCHESTRATOR_URL && !settings.AUTH_APP_KEY, `AUTH_APP_KEY: ${toJoin}`],
    [AUTH_ALLOW_ANONYMOUS && !isLoopback(settings.HOST), 'AUTH_ALLOW_ANONYMOUS: HOST must be a loopback address'],
  ];
  return checks.filter(([failed]) => failed).map(([, problem]) => problem);
}

/** What is missing or unsafe in the settings for an OIDC provider. */
export function providerProblems({ AUTH_ISSUER, AUTH_AUDIENCE, AUTH_TENANT_CLAIM }: Settings): string[] {
  if (!AUTH_ISSUER) return [];
  return [
    !AUTH_AUDIENCE?.length && 'AUTH_AUDIENCE: required with AUTH_ISSUER',
    !AUTH_TENANT_CLAIM &&
      "AUTH_TENANT_CLAIM: required with AUTH_ISSUER; name the claim that holds a user's tenant, or `none` if all users share one",
    !isPrivateChannel(AUTH_ISSUER) && 'AUTH_ISSUER: expected https://, unless it is on loopback',
  ].filter((problem) => problem !== false);
}

/** Whether nobody on the way could alter what the URL answers. */
export function isPrivateChannel(url: string): boolean {
  const parsed = new URL(url);
  return parsed.protocol === 'https:' || isLoopback(hostOf(parsed));
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

function isLoopback(host: string): boolean {
  return host === 'localhost' || LOOPBACK.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
}
