import type { z } from 'zod';

/** Reads the fields of an input from free text. The app provides its chat model for this. */
export abstract class FieldExtractor {
  /** False when no model is configured. */
  abstract readonly available: boolean;

  abstract extract(request: {
    schema: z.ZodType;
    text: string;
    known: object;
    now: Date;
    timeZone: string;
    signal: AbortSignal;
  }): Promise<Record<string, unknown>>;
}
