import { Injectable, StandardSchemaValidationPipe } from '@nestjs/common';
import { z } from 'zod';
import { InvalidRequest } from './problem.js';

type Issue = { readonly path?: Parameters<typeof z.core.toDotPath>[0]; readonly message: string };

export function invalidRequest(issues: readonly Issue[]): InvalidRequest {
  return new InvalidRequest(issues.map(({ path = [], message }) => ({ path: z.core.toDotPath(path), message })));
}

@Injectable()
export class ValidationPipe extends StandardSchemaValidationPipe {
  constructor() {
    super({ exceptionFactory: invalidRequest });
  }

  /** A caller's data reaches its agent as it was sent, and zod copies the rest key by known key. */
  protected override stripProtoKeys(): void {}
}
