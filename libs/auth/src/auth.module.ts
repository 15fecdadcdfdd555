import { Global, Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { AuditLogModule, SealKeys } from '#audit';
import { TombstoneRepository, TrustRepository } from '#persistence';
import { CardKeysController } from './cards/card-keys.controller.js';
import { CardSigner } from './cards/card-signer.js';
import { Authenticator } from './guard/authenticator.js';
import { JwtGuard } from './guard/jwt.guard.js';
import { JwtStrategy } from './guard/jwt.strategy.js';
import { RateLimits } from './guard/rate-limits.js';
import { ReturningUsers } from './guard/returning-users.js';
import { Keyring, sealKeysOf } from './keys/keyring.js';
import { SecretBox } from './keys/secret-box.js';
import { DelegationTokens } from './tokens/delegation-tokens.js';
import { Signers } from './tokens/signers.js';
import { OidcProvider } from './trust/oidc-provider.js';
import { TrustStore } from './trust/trust-store.js';

const shared = [
  Authenticator,
  CardSigner,
  DelegationTokens,
  JwtGuard,
  Keyring,
  OidcProvider,
  RateLimits,
  ReturningUsers,
  Signers,
  TombstoneRepository,
  TrustStore,
];

/** Needs `Settings`, `Database` and `AppIdentity` from a global module. */
@Global()
@Module({
  imports: [AuditLogModule, DiscoveryModule],
  controllers: [CardKeysController],
  providers: [
    ...shared,
    { provide: SecretBox, inject: [Keyring], useFactory: ({ dataKeys }: Keyring) => new SecretBox(dataKeys) },
    { provide: SealKeys, inject: [Keyring], useFactory: sealKeysOf },
    JwtStrategy,
    TrustRepository,
  ],
  exports: [...shared, SealKeys, SecretBox],
})
export class AuthModule {}
