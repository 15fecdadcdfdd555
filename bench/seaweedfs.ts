import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { freePorts, LOOPBACK } from '#local';
import { eventually } from '#testing';

const BUCKET = 'rookery';
const CREDENTIALS = { accessKeyId: 'rookery', secretAccessKey: 'only-for-tests' };
const PORTS = ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

/** A real S3 store on loopback, with one bucket. It needs SeaweedFS's `weed` on the PATH. */
export async function startSeaweedFs() {
  const folder = await mkdtemp(join(tmpdir(), 'seaweedfs-'));
  const credentials = [{ accessKey: CREDENTIALS.accessKeyId, secretKey: CREDENTIALS.secretAccessKey }];
  const identities = [{ name: 'rookery', credentials, actions: ['Admin', 'Read', 'Write', 'List'] }];
  await writeFile(join(folder, 's3.json'), JSON.stringify({ identities }));
  const ports = await freePorts(PORTS.length);
  const flags = [
    ...PORTS.map((name, index) => `-${name}=${ports[index]}`),
    `-ip=${LOOPBACK}`,
    `-ip.bind=${LOOPBACK}`,
    '-master.telemetry=false',
    '-s3.port.iceberg=0',
    '-dir=.',
    '-s3',
    '-s3.config=s3.json',
    '-master.volumeSizeLimitMB=1024',
    '-volume.max=30',
  ];
  const server = spawn('weed', ['server', ...flags], { cwd: folder, stdio: 'ignore' });
  const kill = () => server.kill('SIGKILL');
  process.once('exit', kill);
  const exited = new Promise((resolve) => server.once('close', resolve));

  const endpoint = `http://${LOOPBACK}:${ports[PORTS.indexOf('s3.port')]}`;
  const client = new S3({ endpoint, region: 'us-east-1', forcePathStyle: true, credentials: CREDENTIALS });
  const close = async (): Promise<void> => {
    client.destroy();
    kill();
    await exited;
    await rm(folder, { recursive: true });
  };
  try {
    await once(server, 'spawn');
    await eventually(() => client.createBucket({ Bucket: BUCKET }), { timeoutMs: 60_000 });
  } catch (error) {
    await close();
    throw error;
  }
  return {
    env: {
      FILES_URL: `s3://${BUCKET}/files`,
      AWS_ENDPOINT_URL: endpoint,
      AWS_ACCESS_KEY_ID: CREDENTIALS.accessKeyId,
      AWS_SECRET_ACCESS_KEY: CREDENTIALS.secretAccessKey,
    },
    keys: async () => ((await client.listObjectsV2({ Bucket: BUCKET })).Contents ?? []).map(({ Key }) => Key!),
    close,
  };
}
