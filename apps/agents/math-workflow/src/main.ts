import { defineApp } from 'rookery';
import { MathWorkflowAgent } from './math-workflow.agent.js';

export default defineApp({ agents: [MathWorkflowAgent] }).serveIfMain(import.meta.url);
