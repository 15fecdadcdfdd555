import { applyDecorators, Controller, HttpCode } from '@nestjs/common';
import { ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { problemSchema } from '#api';

export interface OperationOptions {
  summary: string;
  description: string;
  status?: number;
  response?: z.ZodType;
}

const problem = z.toJSONSchema(problemSchema, { target: 'openapi-3.0' });

/** A controller of the REST API, at `path` below its root. `tag` is its heading in Swagger. */
export function ApiController(tag: string, path = ''): ClassDecorator {
  return applyDecorators(ApiTags(tag), Controller(`api/v1/${path}`));
}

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
