import { defineApp } from 'rookery';
import { EchoAgent } from './echo.agent.js';

export default defineApp({ agents: [EchoAgent] }).serveIfMain(import.meta.url);
