import { defineApp } from 'rookery';
import { MathWorkflowAgent } from './math-workflow.agent.js';

export default defineApp({ name: 'math-workflow', agents: [MathWorkflowAgent] }).serveIfMain(import.meta.url);
