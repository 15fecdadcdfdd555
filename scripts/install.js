// Lets `npm start` and `npm test` work on a fresh clone, and after a pull: installs what the lockfile has, if it is
// not there yet. It is JavaScript because it runs before the compiler is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';

const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
const isInstalled = (folder, version) =>
  existsSync(`${folder}/package.json`) && read(`${folder}/package.json`).version === version;

// A linked node_modules is another checkout's, which `npm ci` would empty.
const isBorrowed = lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink();
const isCurrent = Object.entries(read('package-lock.json').packages).every(
  ([folder, { version, optional, devOptional }]) => !folder || optional || devOptional || isInstalled(folder, version),
);

if (!isBorrowed && !isCurrent) {
  const flags = ['--include=dev', '--include=optional', '--ignore-scripts', '--loglevel=error'];
  process.exit(spawnSync('npm', ['ci', ...flags], { stdio: 'inherit' }).status ?? 1);
}
