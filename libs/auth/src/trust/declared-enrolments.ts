import { AuditLog } from '#audit';
import { AuditRepository, type Database, EnrolmentRepository } from '#persistence';
import { platformCaller } from '../caller.js';
import { SigningKey } from '../keys/signing-key.js';
import { type AppGrant, appSecretOf, enrolmentOf, type NetworkSecrets, publicKeyOf } from '../network-secrets.js';
import { certify, type Enrolment } from './enrolment.js';
import { TRUST_CHANNEL } from './trust-store.js';

/** Safe to repeat on every start: it undoes neither a revocation nor an enrolment made through the API. */
export function enrolApp(database: Database, secrets: NetworkSecrets, grant: AppGrant): Promise<void> {
  return applyEnrolments(database, new SigningKey(secrets.rootKey), [enrolmentOf(secrets, grant)]);
}

/** Whether the key that these secrets give the app is trusted, which an operator may have ended. */
export async function isEnrolled(database: Database, secrets: NetworkSecrets, name: string): Promise<boolean> {
  const publicKey = publicKeyOf(appSecretOf(secrets, name));
  const rows = await new EnrolmentRepository(database).list();
  return rows.some(({ statement, revokedAt }) => !revokedAt && statement.includes(publicKey));
}

/** Applies enrolments that come from configuration. What an operator did through the API takes precedence. */
export async function applyEnrolments(database: Database, root: SigningKey, declared: Enrolment[]): Promise<void> {
  const enrolments = new EnrolmentRepository(database);
  const audit = new AuditLog(new AuditRepository(database));
  for (const enrolment of declared) {
    const changed = await database.dataSource.transaction(async (transaction) => {
      if (!(await enrolments.declare(enrolment.name, certify(root, 'enrolment', enrolment), transaction))) return false;
      const caller = platformCaller('configuration');
      await audit.record({ action: 'app.enrolled', caller, detail: enrolment }, transaction);
      return true;
    });
    if (changed) await database.notify(TRUST_CHANNEL);
  }
}
