import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { AuditLog } from '#audit';
import { callersTraceId } from '#telemetry';
import { AppIdentity } from '../app-identity.js';
import { type Caller, UNIDENTIFIED } from '../caller.js';
import { InvalidToken, GuardRefusal, tooMany } from '../refusals.js';
import { Authenticator, type Credential } from './authenticator.js';
import { admit, type GuardedRequest, isAdmitted, requestOf } from './guarded-request.js';
import { type Permission, permissionOf, refusalOf } from './permission.js';
import { RateLimits } from './rate-limits.js';
import { ReturningUsers } from './returning-users.js';

// Made once: capturing a stack would cost a flood more than the rest of its refusal.
const TOO_MANY_REQUESTS = tooMany('requests');
const TOO_MANY_FAILURES = tooMany('failed authentications');

/** Guards HTTP routes, on Fastify or Express, and gRPC methods. On the platform's routes, with a known token, it is synchronous. */
@Injectable()
export class JwtGuard implements CanActivate {
  /** Reading metadata walks prototypes, which would cost more than the rest of the guard. */
  private readonly permissions = new WeakMap<object, Map<object, Permission | undefined>>();

  constructor(
    private readonly authenticator: Authenticator,
    private readonly limits: RateLimits,
    private readonly audit: AuditLog,
    private readonly app: AppIdentity,
    private readonly returning: ReturningUsers,
  ) {}

  canActivate(context: ExecutionContext): boolean | Promise<boolean> {
    // The guard may run twice: for a controller and its handler, or after a guard that needed the caller first.
    if (isAdmitted(context) || this.permissionFor(context)?.kind === 'public') return true;
    const request = requestOf(context, this.app.agents);
    const now = Date.now();
    const known = this.authenticator.recall(request.header('authorization'), now);
    if (known) return this.authorize(context, request, known, now);
    return this.authenticator.verify(request).then(
      (credential) => this.authorize(context, request, credential, Date.now()),
      (error: unknown) => {
        if (!(error instanceof GuardRefusal)) throw error;
        const tolerated = error.getStatus() !== 401 || this.limits.countFailure(request.address());
        return this.refuse(context, request, tolerated ? error : TOO_MANY_FAILURES);
      },
    );
  }

  private authorize(
    context: ExecutionContext,
    request: GuardedRequest,
    credential: Credential,
    now: number,
  ): true | Promise<true> {
    const { caller, target, bucket } = credential;
    if (target !== undefined && (target !== request.agent() || !this.app.agents.includes(target))) {
      this.refuse(context, request, new InvalidToken('was delegated for another agent'), caller);
    }
    const refusal = bucket.take(now) ? refusalOf(caller, this.permissionFor(context)) : TOO_MANY_REQUESTS;
    if (refusal) this.refuse(context, request, refusal, caller);
    admit(context, caller);
    return this.returning.isOwnRoute(request) ? this.returning.readmit(caller).then(() => true) : true;
  }

  private refuse(context: ExecutionContext, request: GuardedRequest, refusal: GuardRefusal, caller?: Caller): never {
    for (const [name, value] of Object.entries(refusal.headers)) request.setHeader(name, value);
    this.audit.refused({
      caller: caller ?? UNIDENTIFIED,
      agent: this.app.agents.find((name) => name === request.agent()),
      traceId: callersTraceId(request),
      reason: refusal.message,
      detail: {
        status: refusal.getStatus(),
        route: `${context.getClass().name}.${context.getHandler().name}`,
        address: request.address(),
      },
    });
    throw refusal;
  }

  private permissionFor(context: ExecutionContext): Permission | undefined {
    const [controller, handler] = [context.getClass(), context.getHandler()];
    let handlers = this.permissions.get(controller);
    if (!handlers) this.permissions.set(controller, (handlers = new Map()));
    if (!handlers.has(handler)) handlers.set(handler, permissionOf(controller, handler));
    return handlers.get(handler);
  }
}
