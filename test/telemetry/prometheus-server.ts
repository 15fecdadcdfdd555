import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually, freePorts } from 'rookery/testing';
import { MONITORING } from '../../monitoring/alerts.js';

export interface Series {
  metric: Record<string, string>;
  values: [number, string][];
}

export type Prometheus = Awaited<ReturnType<typeof startPrometheus>>;

export const metricsHost = (appUrl: string) => `127.0.0.1:${Number(new URL(appUrl).port) + 2}`;

/** Scrapes every second, with the job and the label that the deployments use. */
export async function startPrometheus(replicas: { app: string; url: string }[]) {
  const folder = await mkdtemp(join(tmpdir(), 'rookery-prometheus-'));
  const targets = replicas.map(({ app, url }) => ({ targets: [metricsHost(url)], labels: { app } }));
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [join(MONITORING, 'rules/alerts.yaml')],
    scrape_configs: [{ job_name: 'rookery', static_configs: targets }],
  };
  await writeFile(join(folder, 'prometheus.yml'), JSON.stringify(config));
  const host = `127.0.0.1:${(await freePorts())[0]}`;
  const flags = ['--config.file=prometheus.yml', '--storage.tsdb.path=data', `--web.listen-address=${host}`];
  const child = spawn('prometheus', [...flags, '--log.level=error'], { cwd: folder, stdio: 'inherit' });
  const exited = once(child, 'close');
  const start = String(Math.floor(Date.now() / 1000));

  return {
    /** Over the whole of its life. */
    async query(query: string): Promise<Series[]> {
      const parameters = new URLSearchParams({ query, start, end: String(Date.now() / 1000), step: '1' });
      const response = await eventually(() => fetch(`http://${host}/api/v1/query_range?${parameters.toString()}`));
      if (!response.ok) throw new Error(`${query}: ${await response.text()}`);
      return ((await response.json()) as { data: { result: Series[] } }).data.result;
    },
    async close(): Promise<void> {
      child.kill();
      await exited;
      await rm(folder, { recursive: true });
    },
  };
}
