import { defineApp } from '#a2a';
import { ApiModule } from './api/api.module.js';
import { ApprovalsModule } from './approvals/approvals.module.js';
import { AuditModule } from './audit/audit.module.js';
import { ConsoleModule } from './console/console.module.js';
import { FilesApiModule } from './files/files-api.module.js';
import { IdentityModule } from './identity/identity.module.js';
import { McpModule } from './mcp/mcp.module.js';
import { ORCHESTRATOR } from './names.js';
import { OrchestrationModule } from './orchestration.module.js';
import { OrchestratorAgent } from './orchestrator.agent.js';
import { RegistryModule } from './registry/registry.module.js';
import { SchedulesModule } from './schedules/schedules.module.js';
import { UsageModule } from './usage/usage.module.js';

export default defineApp({
  name: ORCHESTRATOR,
  agents: [OrchestratorAgent],
  imports: [
    ApiModule,
    IdentityModule,
    AuditModule,
    OrchestrationModule,
    ApprovalsModule,
    SchedulesModule,
    UsageModule,
    RegistryModule,
    FilesApiModule,
    McpModule,
    ConsoleModule,
  ],
}).serveIfMain(import.meta.url);
