import { defineApp } from 'rookery';
import { EditorAgent } from './editor.agent.js';
import { EditorSettings } from './settings.js';

export default defineApp({ name: 'editor', agents: [EditorAgent], settings: EditorSettings }).serveIfMain(
  import.meta.url,
);
