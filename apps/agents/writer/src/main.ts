import { defineApp } from 'rookery';
import { WriterAgent } from './writer.agent.js';

export default defineApp({ agents: [WriterAgent] }).serveIfMain(import.meta.url);
