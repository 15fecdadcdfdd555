import { Module } from '@nestjs/common';
import { OrchestrationModule } from '../orchestration.module.js';
import { McpController } from './mcp.controller.js';
import { ToolCalls } from './tool-calls.js';
import { Toolbox } from './toolbox.js';

@Module({ imports: [OrchestrationModule], controllers: [McpController], providers: [Toolbox, ToolCalls] })
export class McpModule {}
