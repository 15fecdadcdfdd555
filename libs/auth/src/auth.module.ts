import { Global, Module } from '@nestjs/common';
import { AuditLog, AuditRetention, AuditSealer } from '#audit';
import { AuditRepository, SealRepository, TombstoneRepository, TrustRepository } from '#persistence';
import { CardKeysController } from './cards/card-keys.controller.js';
import { CardSigner } from './cards/card-signer.js';
import { Authenticator } from './guard/authenticator.js';
import { JwtGuard } from './guard/jwt.guard.js';
import { JwtStrategy } from './guard/jwt.strategy.js';
import { RateLimits } from './guard/rate-limits.js';
import { ReturningUsers } from './guard/returning-users.js';
import { Keyring } from './keys/keyring.js';
import { SecretBox } from './keys/secret-box.js';
import { DelegationTokens } from './tokens/delegation-tokens.js';
import { Signers } from './tokens/signers.js';
import { OidcProvider } from './trust/oidc-provider.js';
import { TrustStore } from './trust/trust-store.js';

const shared = [
  AuditLog,
  Authenticator,
  CardSigner,
  DelegationTokens,
  JwtGuard,
  Keyring,
  RateLimits,
  ReturningUsers,
  TrustStore,
];

/** Needs `Settings`, `Database` and `AppIdentity` from a global module. */
@Global()
@Module({
  controllers: [CardKeysController],
  providers: [
    ...shared,
    { provide: SecretBox, inject: [Keyring], useFactory: ({ dataKeys }: Keyring) => new SecretBox(dataKeys) },
    AuditRepository,
    AuditRetention,
    AuditSealer,
    JwtStrategy,
    OidcProvider,
    SealRepository,
    Signers,
    TombstoneRepository,
    TrustRepository,
  ],
  exports: [...shared, SecretBox],
})
export class AuthModule {}
