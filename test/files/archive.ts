import { createHash, randomBytes } from 'node:crypto';
import { Readable, Writable } from 'node:stream';
import { Agent, Content, defineApp, Skill, type TaskContext } from 'rookery';

export const sha256 = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');

@Agent({ name: 'archive', description: 'Keeps files', calls: ['*'] })
class Archive {
  @Skill({ id: 'copy', description: 'Copies a file', effects: 'none' })
  copy(task: TaskContext) {
    return task.files.put(task.files.open(task.content.files[0]!), { filename: 'copy.bin' });
  }

  @Skill({ id: 'mirror', description: 'Gives the inline bytes back', effects: 'none' })
  mirror(task: TaskContext) {
    return new Content([{ raw: task.content.files[0]!.raw }]);
  }

  @Skill({ id: 'hold', description: 'Asks, and then measures the inline bytes', effects: 'none' })
  async hold(task: TaskContext) {
    await task.ask('Go on?');
    return sha256(Buffer.from(task.content.files[0]!.raw ?? '', 'base64'));
  }

  @Skill({ id: 'draw', description: 'Makes files that differ each time, and asks', effects: 'none' })
  async draw(task: TaskContext) {
    const drawn = [await task.files.put(Readable.from([randomBytes(9)])), await task.files.put(randomBytes(9))];
    const urls = drawn.map(({ url }) => url).join(' ');
    await task.ask(urls, { key: 'keep' });
    return urls;
  }

  @Skill({ id: 'stumble', description: 'Fails once after it has stored a file', effects: 'none' })
  async stumble(task: TaskContext) {
    const urls: string[] = [];
    const save = async () => {
      if (urls.push((await task.files.put('the same')).url) === 1) throw new Error('Not yet');
    };
    await task.step('save', save, { retry: { attempts: 2, backoff: '1ms' } });
    return { urls };
  }

  @Skill({ id: 'pipe', description: 'Pipes a file, and hears no error', effects: 'none' })
  pipe(task: TaskContext) {
    const sink = new Writable({ write: (_bytes, _encoding, done) => done() });
    return new Promise((resolve) => task.files.open(task.content.files[0]!).pipe(sink).on('finish', resolve));
  }

  @Skill({ id: 'forward', description: 'Sends the files to a foreign agent', effects: 'none' })
  forward(task: TaskContext) {
    return task.call('outsider/work', new Content(task.content.files));
  }
}

export const archive = defineApp({ name: 'archive', agents: [Archive] });
