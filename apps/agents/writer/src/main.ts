import { defineApp } from 'rookery';
import { WriterAgent } from './writer.agent.js';

export default defineApp({ name: 'writer', agents: [WriterAgent] }).serveIfMain(import.meta.url);
