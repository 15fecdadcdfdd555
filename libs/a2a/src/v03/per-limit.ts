import type { z } from 'zod';
import { parseParams } from '#protocol';

/** A reader whose schema depends on `MAX_PARTS`. Schemas are costly to build, so each is built once. */
export function perLimit(build: (maxParts: number) => z.ZodType) {
  const schemas = new Map<number, z.ZodType>();
  return (params: unknown, { MAX_PARTS }: { MAX_PARTS: number }): unknown => {
    const schema = schemas.get(MAX_PARTS) ?? build(MAX_PARTS);
    schemas.set(MAX_PARTS, schema);
    return parseParams(schema, params);
  };
}
