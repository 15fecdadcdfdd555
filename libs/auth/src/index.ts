export { AppIdentity } from './app-identity.js';
export { AuthModule } from './auth.module.js';
export { type Caller, DEFAULT_TENANT, hasScope, platformCaller, UNIDENTIFIED } from './caller.js';
export { CardSigner } from './cards/card-signer.js';
export { securitySchemesOf, TOKEN_PATH } from './cards/security-schemes.js';
export { CallerStrategy, type StrategyUser } from './guard/authenticator.js';
export { CurrentCaller, Public, RequireAnyScope, RequireApp, RequireScopes, TracedCaller } from './guard/decorators.js';
export { callerOf } from './guard/guarded-request.js';
export { JwtGuard } from './guard/jwt.guard.js';
export { permissionOf } from './guard/permission.js';
export { RateLimits } from './guard/rate-limits.js';
export { Forbidden } from './refusals.js';
export { Keyring, providerProblems, sealKeysOf } from './keys/keyring.js';
export { SecretBox } from './keys/secret-box.js';
export { deriveKey, generateSecret } from './keys/secrets.js';
export { SigningKey } from './keys/signing-key.js';
export { appName, chainHead, principalName, scopeName, splitScopes } from './names.js';
export {
  type AppGrant,
  enrolmentOf,
  environmentFor,
  generateClientId,
  generateNetworkSecrets,
  issueToken,
  type NetworkSecrets,
} from './network-secrets.js';
export { DelegationTokens } from './tokens/delegation-tokens.js';
export { Signers } from './tokens/signers.js';
export { NETWORK, userClaims } from './tokens/user-claims.js';
export { applyBrowserPolicy } from './transport/browser-policy.js';
export { clientTls, serverTls } from './transport/tls.js';
export { applyEnrolments, enrolApp, isEnrolled } from './trust/declared-enrolments.js';
export { certify, type Enrolment, enrolmentSchema, isCertified } from './trust/enrolment.js';
export { TrustStore } from './trust/trust-store.js';
