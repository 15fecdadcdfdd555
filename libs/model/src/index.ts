export { ChatModel } from './chat-model.js';
export { EmbeddingModel } from './embedding-model.js';
export { type Extraction, isMissing } from './extraction.js';
export { type McpAddress, McpConnection, type McpTool } from './mcp-connection.js';
export { ModelError } from './model-error.js';
export { ModelModule } from './model.module.js';
export type { ModelOptions, Prompt } from './prompt.js';
export type { ToolOutcome, ToolUse } from './tool-loop.js';
export { agentTool, type DurableTask, functionTool, type Tool, type ToolResult } from './tools.js';
