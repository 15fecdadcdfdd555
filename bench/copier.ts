import { Agent, defineApp, Skill, type TaskContext } from 'rookery';

@Agent({ name: 'copier', description: 'Copies files' })
class Copier {
  @Skill({ id: 'copy', description: 'Reads a file and stores a copy', effects: 'none' })
  copy(task: TaskContext) {
    return task.files.put(task.files.open(task.content.files[0]!), { filename: 'copy.bin' });
  }
}

export default defineApp({ name: 'copier', agents: [Copier] }).serveIfMain(import.meta.url);
