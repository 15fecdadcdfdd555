import { Agent, defineApp, Skill, type TaskContext } from 'rookery';

@Agent({ name: 'interviewer', description: 'Asks until it is told to stop' })
class InterviewerAgent {
  @Skill({ id: 'interview', description: 'Counts the answers before "stop"', effects: 'none' })
  async interview(task: TaskContext): Promise<number> {
    let answers = 0;
    while ((await task.ask('And then?')).text !== 'stop') answers++;
    return answers;
  }
}

export default defineApp({ agents: [InterviewerAgent] }).serveIfMain(import.meta.url);
