import { applyDecorators, HttpCode } from '@nestjs/common';
import { ApiOperation, ApiResponse } from '@nestjs/swagger';
import { z } from 'zod';
import { problemSchema } from '#api';

export interface OperationOptions {
  summary: string;
  description: string;
  status?: number;
  response?: z.ZodType;
}

const problem = z.toJSONSchema(problemSchema, { target: 'openapi-3.0' });

/** Documents a route: what it does, its answer, and that any refusal is a problem document. */
export function Operation({ summary, description, status = 200, response }: OperationOptions): MethodDecorator {
  return applyDecorators(
    HttpCode(status),
    ApiOperation({ summary, description }),
    ApiResponse({ status, description: summary, standardSchema: response }),
    ApiResponse({
      status: 'default',
      description: 'An RFC 9457 problem document',
      content: { 'application/problem+json': { schema: problem as object } },
    }),
  );
}
