import { Injectable, Logger } from '@nestjs/common';
import { Settings, type TaskContext } from 'rookery';
import type { Passage } from 'rookery/documents';
import { ChatModel, isMissing, McpConnection, type Tool, type ToolUse } from 'rookery/model';
import { ResearcherSettings } from './settings.js';

const INSTRUCTIONS = 'Search for material on the topic with the tools. When you have enough, say: done.';
const NO_RESULTS =
  /^(\[\]|\{\}|(no (\w+ )?(results?|match|documents?|hits)|nothing found|not found|没有找到|未找到).{0,200})$/i;
const MAX_FINDINGS = 6;
const MAX_FINDING_LENGTH = 4000;

/** The configured MCP servers, as sources. Only what a tool gave is a finding, never what a model says about it. */
@Injectable()
export class SearchTools {
  private readonly logger = new Logger(SearchTools.name);
  private readonly servers;

  constructor(
    private readonly model: ChatModel,
    { RESEARCH_MCP_SERVERS = {} }: ResearcherSettings,
    { MODEL_TIMEOUT }: Settings,
  ) {
    this.servers = Object.entries(RESEARCH_MCP_SERVERS).map(([name, { tools: named, ...address }]) => ({
      connection: new McpConnection(name, address, MODEL_TIMEOUT),
      named,
    }));
  }

  async search(task: TaskContext<{ topic: string }>): Promise<{ findings: Passage[]; unavailable: string[] }> {
    const offers = await Promise.all(this.servers.map((server) => this.toolsOf(server, task.signal)));
    const tools = offers.flat();
    const unavailable = this.servers.flatMap(({ connection }, index) => (offers[index]?.length ? [] : connection.name));
    if (tools.length === 0) return { findings: [], unavailable };

    const chosen = await this.model.useTools(task, 'tools', { instructions: INSTRUCTIONS, input: task.input, tools });
    const worked = chosen.uses.filter((use) => !use.failed);
    const uses = worked.length > 0 ? worked : (await Promise.all(tools.map((tool) => searchWith(tool, task)))).flat();
    const findings = uses
      .filter(({ failed, text }) => !failed && !isMissing(text) && !NO_RESULTS.test(text.trim()))
      .map(({ tool, text }) => ({ source: `MCP tool ${tool}`, text: text.trim().slice(0, MAX_FINDING_LENGTH) }));
    unavailable.push(...uses.flatMap(({ tool, failed }) => (failed ? tool : [])));
    return { findings: findings.slice(0, MAX_FINDINGS), unavailable };
  }

  /** Research has no effects, so it uses the tools that the operator named, or else those marked read-only. */
  private async toolsOf({ connection, named }: SearchTools['servers'][number], signal: AbortSignal): Promise<Tool[]> {
    const tools = await connection.tools(signal);
    const usable = tools?.filter(({ mcpName, readOnly }) => named?.includes(mcpName) ?? readOnly);
    if (usable?.length === 0) this.logger.warn(`${connection.name} has no tool that is read-only or named in "tools"`);
    return usable ?? [];
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(this.servers.map(({ connection }) => connection.close()));
  }
}

/** With no model to write its arguments, a tool is of use if all that it needs is one string. */
async function searchWith(tool: Tool, task: TaskContext<{ topic: string }>): Promise<ToolUse[]> {
  const { required = [], properties } = tool.parameters as {
    required?: string[];
    properties?: Record<string, { type?: string }>;
  };
  const [field = 'query', ...others] = required;
  if (others.length > 0 || properties?.[field]?.type !== 'string') return [];
  return [{ tool: tool.name, ...(await tool.run({ [field]: task.input.topic }, task, `tool/${tool.name}`)) }];
}
