import { ConflictException, NotFoundException, Param, Post } from '@nestjs/common';
import { AuditLog } from '#audit';
import { type Caller, hasScope, RequireAnyScope, TracedCaller } from '#auth';
import { LeaseRepository, TaskRepository } from '#persistence';
import { ApiController, Operation } from '../api/operation.js';
import { taskId } from './tasks.schemas.js';

@ApiController('Tasks', 'tasks')
@RequireAnyScope('a2a', 'admin', 'operator')
export class UndoController {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly leases: LeaseRepository,
    private readonly audit: AuditLog,
  ) {}

  @Post(':id/undo')
  @Operation({
    summary: "Run a task's failed undos again",
    description:
      "For its owner, its tenant's admins, and operators. A task with no undo that was given up on gives 409.",
    status: 202,
  })
  async undo(@TracedCaller() caller: Caller, @Param('id', { schema: taskId }) id: string): Promise<void> {
    const task = await this.tasks.find(id);
    const isOwn = task?.issuer === caller.issuer && task.subject === caller.subject;
    const mayUndo =
      hasScope(caller, 'operator') || (task?.tenant === caller.tenant && (isOwn || hasScope(caller, 'admin')));
    if (!task || !mayUndo) throw new NotFoundException('Task not found');
    if (!(await this.leases.undoAgain(id))) throw new ConflictException('The task has no undo that was given up on');
    await this.audit.record({ action: 'undo.requested', caller, tenant: task.tenant, agent: task.agent, taskId: id });
  }
}
