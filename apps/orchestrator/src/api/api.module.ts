import { Module, StandardSchemaValidationPipe } from '@nestjs/common';
import { APP_FILTER, APP_PIPE } from '@nestjs/core';
import { z } from 'zod';
import { ProblemFilter } from './problem.filter.js';
import { InvalidRequest } from './problem.js';

const validation = new StandardSchemaValidationPipe({
  exceptionFactory: (issues) =>
    new InvalidRequest(issues.map(({ path = [], message }) => ({ path: z.core.toDotPath(path), message }))),
});

/** What every route of the REST API shares: validation by its zod schemas, and errors as problem documents. */
@Module({
  providers: [
    { provide: APP_PIPE, useValue: validation },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class ApiModule {}
