// Preloaded into the app. It kills the process before each commit that gets a task further, and again after it.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TaskLog } from '#runtime';

/** Every execution begins with one of these, so a kill at each would never end. */
const isPreliminary = ({ type, state, message }) =>
  type === 'woke' || (type === 'status' && state === 'working' && !message);

function killOnce(moment, drafts) {
  const marks = drafts
    .filter(({ entry }) => !isPreliminary(entry))
    .map(({ entry: { type, key, state } }) =>
      join(process.env.KILLS, [moment, type, key ?? state ?? ''].join(' ').trim()),
    );
  if (marks.every((mark) => existsSync(mark))) return;
  for (const mark of marks) writeFileSync(mark, '');
  process.kill(process.pid, 'SIGKILL');
}

const append = Reflect.get(TaskLog.prototype, 'append');
TaskLog.prototype.append = async function (task, change) {
  killOnce('before', change.drafts);
  const logged = await append.call(this, task, change);
  if (logged) killOnce('after', change.drafts);
  return logged;
};
