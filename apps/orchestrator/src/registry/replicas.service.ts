import { ConflictException, ForbiddenException, Injectable } from '@nestjs/common';
import type { Announcement } from '#a2a';
import { AuditLog } from '#audit';
import type { Caller } from '#auth';
import { type InstanceEntity, type NewInstance, type RegistryEdit, RegistryRepository, SHARED } from '#persistence';
import { CARD_PATH } from '#protocol';
import { Directory } from '#registry';
import { storedProfile } from './instance.js';

/** An enrolled app in its own name. */
export type AppCaller = Caller & Required<Pick<Caller, 'app'>>;

/** The comings and goings of enrolled apps' replicas. */
@Injectable()
export class ReplicasService {
  constructor(
    private readonly registry: RegistryRepository,
    private readonly directory: Directory,
    private readonly audit: AuditLog,
  ) {}

  /** An announcement that says nothing new is a heartbeat, and moves only a timestamp. */
  async announce(caller: AppCaller, { boot, agents }: Announcement, source: 'heartbeat' | 'consul'): Promise<void> {
    const { app } = caller;
    const foreign = agents.find(({ profile }) => !app.agents.includes(profile.name))?.profile.name;
    if (foreign) {
      const reason = `The app ${app.name} is not enrolled for the agent ${foreign}`;
      this.audit.refused({ caller, reason });
      throw new ForbiddenException(reason);
    }
    const joining: NewInstance[] = [];
    for (const { url, publicUrl, profile } of agents) {
      const place = {
        tenant: SHARED,
        agent: profile.name,
        cardUrl: url + CARD_PATH,
        publicCardUrl: publicUrl + CARD_PATH,
      };
      const instance = { ...place, url, source, boot, access: null, ...storedProfile(profile) };
      if (!(await this.registry.renew(app.name, instance))) joining.push(instance);
    }
    if (joining.length === 0) return;
    await this.registry.edit(async (edit) => {
      for (const instance of joining) await this.join(edit, caller, instance);
    });
    await this.directory.refresh();
  }

  async withdraw({ app }: AppCaller, boot: string): Promise<void> {
    const replicas = await this.registry.replicas();
    await this.remove(replicas.filter((replica) => replica.boot === boot && app.agents.includes(replica.agent)));
  }

  async remove(instances: readonly InstanceEntity[]): Promise<void> {
    if (instances.length === 0) return;
    await this.registry.edit(async (edit) => {
      for (const instance of instances) await edit.leave(instance);
    });
    await this.directory.refresh();
  }

  private async join(edit: RegistryEdit, caller: AppCaller, instance: NewInstance): Promise<void> {
    const { agent: name, url, digest, source } = instance;
    const key = { tenant: SHARED, name };
    const app = caller.app.name;
    const known = await edit.find(key);
    if (known?.app === null) throw new ConflictException(`A foreign agent is registered as ${name}. Delete it first`);
    if (!known) await edit.add({ ...key, app });
    else if (known.app !== app) await edit.update(key, { app });
    await edit.join(instance);
    await this.audit.record(
      { action: 'replica.joined', caller, agent: name, detail: { url, digest, source } },
      edit.manager,
    );
  }
}
