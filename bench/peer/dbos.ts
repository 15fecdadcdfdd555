import { DBOS } from '@dbos-inc/dbos-sdk';
import Fastify from 'fastify';
import { jwtVerify } from 'jose';
import { parsePublicKey } from './authentication.js';

// DBOS Transact behind Fastify, with the same work as `../stepper.ts`. It opens no connection but to its database:
// its exporters need `enableOTLP`, and its Conductor a key.

const { DATABASE_URL, PORT, PUBLIC_KEY = '' } = process.env;
const key = parsePublicKey(PUBLIC_KEY);

const takeSteps = DBOS.registerWorkflow(
  async (steps: number, text: string) => {
    let taken = 0;
    for (let n = 0; n < steps; n++) taken += await DBOS.runStep(async () => 1, { name: `step-${n}` });
    return `${text} ${taken}`;
  },
  { name: 'takeSteps' },
);

DBOS.setConfig({ name: 'peer', systemDatabaseUrl: DATABASE_URL });
await DBOS.launch();

const app = Fastify();
app.get('/health/:probe', async () => '');
app.post<{ Body: { messageId: string; steps: number; text: string } }>('/steps', async ({ headers, body }) => {
  const token = headers.authorization?.slice('Bearer '.length) ?? '';
  const { payload } = await jwtVerify(token, key, { algorithms: ['ES256'], issuer: 'rookery', audience: 'rookery' });
  // As in Rookery, a user's repeated message gets its earlier result.
  const workflowID = `${payload.sub}:${body.messageId}`;
  const handle = await DBOS.startWorkflow(takeSteps, { workflowID })(body.steps, body.text);
  return { text: await handle.getResult() };
});
await app.listen({ port: Number(PORT), host: '127.0.0.1' });
