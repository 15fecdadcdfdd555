import type { ApiServer } from './api-server.js';
import { answers, type Host } from './host.js';

/** A real Traefik, which reads the Ingress and the Services from the API server, and listens where `url` says. */
export async function startTraefik(host: Host, api: ApiServer, url: string): Promise<void> {
  const command = [
    'traefik',
    '--global.checkNewVersion=false',
    '--global.sendAnonymousUsage=false',
    `--entryPoints.web.address=127.0.0.1:${new URL(url).port}`,
    // To each Service's own address, since the API server takes no endpoint on loopback.
    '--providers.kubernetesIngress.nativeLBByDefault=true',
  ];
  await host.serve(command, { env: { KUBECONFIG: api.admin } }).until(() => answers(`${url}/health/live`));
}
