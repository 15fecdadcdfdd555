// Lets `npm start` and `npm test` work on a fresh clone, and after a pull: installs what the lockfile has, if it is
// not there yet. It is JavaScript because it runs before the compiler is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';

const packagesOf = (lockfile) => JSON.parse(readFileSync(lockfile, 'utf8')).packages;

// npm writes this record last, and spells versions in it as the lockfile does. A package itself may say `v1.0.0`.
const RECORD = 'node_modules/.package-lock.json';
const installed = existsSync(RECORD) ? packagesOf(RECORD) : {};
const isInstalled = (folder, version) => installed[folder]?.version === version && existsSync(folder);

// A linked node_modules is another checkout's, which `npm ci` would empty.
const isBorrowed = lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink();
const isCurrent = Object.entries(packagesOf('package-lock.json')).every(
  ([folder, { version, optional, devOptional }]) => !folder || optional || devOptional || isInstalled(folder, version),
);

if (!isBorrowed && !isCurrent) {
  const flags = ['--include=dev', '--include=optional', '--ignore-scripts', '--loglevel=error'];
  process.exit(spawnSync('npm', ['ci', ...flags], { stdio: 'inherit' }).status ?? 1);
}
