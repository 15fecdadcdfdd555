export { ORCHESTRATOR } from '#auth/secrets';
export { builtAppEntry, builtAppNames, bundle, packageRoot, shippedWorkflowFolders } from './built-apps.js';
export { Home, type NetworkAddresses } from './home.js';
export { LocalError } from './local-error.js';
export { LocalNetwork } from './local-network.js';
export { grantOf, joinLocalNetwork, openDatabase, withDefaults } from './membership.js';
export { busyPorts, freePorts, LOOPBACK, portRange, PORTS_PER_APP } from './ports.js';
export { findProject } from './project.js';
export { EmbeddedPostgres } from './postgres/embedded-postgres.js';
