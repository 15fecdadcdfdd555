export { hostOf, internalUrl, joinHostPort, mcpResource, portOf, publicUrl } from './addresses.js';
export { serverUrls } from './database-url.js';
export { readEnvironment } from './environment.js';
export { defineSettings, type Environment, loadSettings, Settings, SettingsError, settingsSchema } from './settings.js';
export { count, duration, httpUrl, list, port } from './sections/values.js';
export * as setting from './sections/values.js';
export { proxyFor, type ProxySettings } from './proxy.js';
export { savedText } from './saved-text.js';
