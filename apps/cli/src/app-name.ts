import { EXIT, Failure } from './failure.js';

/** The name is also a class's, a Service's and an image's. */
const NAME = /^(?=.{1,63}$)[a-z][a-z\d]*(-[a-z\d]+)*$/;

const RESERVED = [
  // Rookery's other projects, and what else a deployment has.
  'rookery cli console postgres prometheus jaeger gateway app address network settings secrets only-dns database-egress',
  'grafana grafana-alerting grafana-dashboards grafana-datasources grafana-provider',
  'database-ca private-issuer prometheus-for-keda',
  // YAML does not read these as text.
  'true false null yes no on off y n',
].flatMap((names) => names.split(' '));

export function requireUsableName(name: string, taken: readonly string[] = []): void {
  if (!NAME.test(name)) {
    throw new Failure(
      `"${name}" cannot name an agent. Use up to 63 lower-case letters, digits and single hyphens, ` +
        'starting with a letter, as in order-status.',
      EXIT.usage,
    );
  }
  if ([...RESERVED, ...taken].includes(name)) {
    throw new Failure(`Rookery already uses the name "${name}". Choose another.`, EXIT.usage);
  }
}
