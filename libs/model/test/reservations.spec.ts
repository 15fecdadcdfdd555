import { createAnthropic } from '@ai-sdk/anthropic';
import { describe, expect, it } from 'vitest';
import { loadSettings } from '#config';
import { askModel } from '../src/calls/ask-model.js';
import { mostTokens } from '../src/usage/token-counts.js';

it("reserves for a tool's JSON as text, though it has the fields of a file", () => {
  const value = { mediaType: 'application/xml', data: 'x'.repeat(50_000) };
  const parts = [
    { type: 'tool-call', input: value },
    { type: 'tool-result', output: { type: 'json', value } },
  ];
  for (const part of parts) expect(mostTokens({ prompt: [{ content: [part] }] })).toBeGreaterThan(50_000);
});

describe("Anthropic's tokens for thoughts", () => {
  /** Gives the `max_tokens` that is sent under a budget with so much left. */
  async function limitSent(left: number) {
    let limit;
    const fetch = async (_url, { body }: RequestInit = {}) => {
      limit = JSON.parse(body as string).max_tokens;
      const usage = { input_tokens: 1, output_tokens: 1 };
      return Response.json({ type: 'message', content: [], stop_reason: 'end_turn', usage });
    };
    const reserve = async ({ outputTokens }) => ({
      outputTokens: Math.min(left, outputTokens),
      shortfall: left < outputTokens ? () => new Error('Out of budget') as never : undefined,
      settle: async () => {},
    });
    await askModel(
      createAnthropic({ apiKey: 'none', fetch })('claude-sonnet-4-5'),
      {
        prompt: [{ role: 'user', content: [{ type: 'text', text: 'Hello' }] }],
        maxOutputTokens: 1000,
        providerOptions: { anthropic: { thinking: { type: 'enabled', budgetTokens: 8000 } } },
      },
      { meter: { settings: loadSettings({ DATABASE_URL: 'postgres://unused' }), reserve } },
    );
    return limit;
  }

  it('are reserved with the answer', async () => {
    expect([await limitSent(20_000), await limitSent(8500)]).toEqual([9000, 8500]);
  });

  it('are refused if they leave no room for an answer', async () => {
    await expect(limitSent(5000)).rejects.toThrow('Out of budget');
  });
});
