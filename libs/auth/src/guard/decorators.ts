import { applyDecorators, createParamDecorator, SetMetadata, UseGuards } from '@nestjs/common';
import { ApiBearerAuth } from '@nestjs/swagger';
import { callersTraceId } from '#telemetry';
import { callerOf, carrierOf, requestOf } from './guarded-request.js';
import { JwtGuard } from './jwt.guard.js';
import { type Permission, PERMISSION } from './permission.js';

type RouteDecorator = ClassDecorator & MethodDecorator;

/** Anyone may call the route, with no token. */
export function Public(): RouteDecorator {
  return SetMetadata(PERMISSION, { kind: 'public' } satisfies Permission);
}

/** The caller needs a valid token with all of these scopes. */
export function RequireScopes(...scopes: string[]): RouteDecorator {
  return guarded({ kind: 'all', scopes });
}

export function RequireAnyScope(...scopes: [string, ...string[]]): RouteDecorator {
  return guarded({ kind: 'any', scopes });
}

/** The caller must be an enrolled app in its own name, which `caller.app` then describes. */
export function RequireApp(): RouteDecorator {
  return guarded({ kind: 'app' });
}

export const CurrentCaller = createParamDecorator((_data: unknown, context) => callerOf(carrierOf(context)));

/** For a route that administers: what it writes to the audit log then has the request's trace id. */
export const TracedCaller = createParamDecorator((_data: unknown, context) => ({
  ...callerOf(carrierOf(context)),
  traceId: callersTraceId(requestOf(context, [])),
}));

function guarded(permission: Permission): RouteDecorator {
  return applyDecorators(SetMetadata(PERMISSION, permission), UseGuards(JwtGuard), ApiBearerAuth());
}
