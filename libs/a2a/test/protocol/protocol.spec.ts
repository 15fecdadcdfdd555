import { describe } from 'vitest';

// One spec file for all four, since each file loads Nest, gRPC and the official SDK anew.
describe.each(['content', 'http', 'official-client', 'webhooks'])('%s', async (name) => {
  await import(`./${name}.suite.ts`);
});
