import { Agent, Clarification, type Reading, Skill, type TaskContext, TaskRejection } from 'rookery';
import { Passage, unsupported } from 'rookery/documents';
import { ChatModel, ModelError } from 'rookery/model';
import { z } from 'zod';
import { splitRequest, topicOf } from '#samples/dialogue';
import { assembledDraft, type Brief, modelDraft, modelEnding, promptFor } from './drafts.js';

const Request = z.object({
  topic: z.string().trim().min(1).max(500).describe('What the article is about'),
  findings: z.array(Passage).max(50).optional().describe('What to write from. Left out, the topic is researched'),
  draft: z.string().max(100_000).optional().describe('An earlier draft, to write again'),
  feedback: z.array(z.string().max(2000)).max(50).optional().describe('What is wrong with that draft'),
  language: z.enum(['en', 'zh']).optional(),
});
type Request = z.infer<typeof Request>;

const Article = z.object({
  article: z.string().describe('Markdown, ending with its sources'),
  findings: z.array(Passage),
  byModel: z.boolean(),
  unsupported: z.array(z.string()).describe('Figures, links and citations that the findings do not have'),
});

const MAX_NOTES = Passage.shape.text.maxLength!;

const WORDS = {
  en: {
    question: 'What should the article be about?',
    notes: 'your notes',
    tooLong: `The notes are too long: the limit is ${MAX_NOTES} characters.`,
    nothing: (topic: string) =>
      `I have no findings on "${topic}", and will not make them up. Send me notes to write from.`,
    doubt: 'Not in the sources, so check before use: ',
  },
  zh: {
    question: '请问文章的主题是什么？',
    notes: '你提供的笔记',
    tooLong: `笔记太长，最多 ${MAX_NOTES} 个字符。`,
    nothing: (topic: string) => `没有关于“${topic}”的资料，我不会凭空编写。请提供笔记或素材。`,
    doubt: '以下内容在来源中找不到，使用前请核实：',
  },
};

function parse(text: string, { language }: Reading<Request>): Partial<Request> | Clarification<Request> {
  const { request, material } = splitRequest(text);
  // Left to the schema, the notes would be dropped, and the article written without them.
  if (material && material.length > MAX_NOTES) throw new TaskRejection(WORDS[language].tooLong, { code: 'too_long' });
  const topic = topicOf(request);
  const known = material ? { findings: [{ text: material, source: WORDS[language].notes }] } : {};
  // Asked here, so that no model is invited to fill in findings.
  return topic ? { ...known, topic } : new Clarification(WORDS[language].question, known);
}

@Agent({ name: 'writer', description: 'Drafts an article from findings, as a stream', calls: ['researcher/research'] })
export class WriterAgent {
  constructor(private readonly model: ChatModel) {}

  @Skill({
    id: 'write',
    name: 'Draft from notes',
    description: 'Turns notes or findings into a rough, unedited first draft. 根据笔记或素材起草初稿。',
    tags: ['draft', 'notes', 'findings', '起草', '初稿', '草稿', '笔记'],
    examples: [
      'Turn these notes into a first draft',
      'Draft something on remote work from my notes',
      'Give me a rough draft on tutoring software',
      'Make a draft out of the following findings',
      'Expand these bullet points into prose',
      'Just a quick first draft on medical imaging, no editing',
      '根据这些笔记起草一份初稿',
      '把下面的要点扩写成草稿',
      '用这些素材整理出一份初稿',
      '先起草一份关于智能辅导的草稿，不用审校',
      '把我的笔记整理成文',
    ],
    effects: 'none',
    input: Request,
    output: Article,
    parse,
  })
  async write(task: TaskContext<Request>): Promise<z.infer<typeof Article>> {
    const { topic, language = task.language } = task.input;
    const findings =
      task.input.findings ?? (await task.call<{ findings: Passage[] }>('researcher/research', { topic })).data.findings;
    if (findings.length === 0) throw new TaskRejection(WORDS[language].nothing(topic), { code: 'no-findings' });

    const brief = { ...task.input, language, findings };
    const { text: article } = await this.draft(task, brief);
    const byModel = article.endsWith(modelEnding(brief));
    const doubtful = byModel ? unsupported(article, findings, topic) : [];
    if (doubtful.length > 0) await task.emit(WORDS[language].doubt + doubtful.join(', '), { name: 'warning' });
    return { article, findings, byModel, unsupported: doubtful };
  }

  /** Chunks carry no checkpoint, so a second try replaces the first: two answers are never joined. */
  private async draft(task: TaskContext<Request>, brief: Brief) {
    const stream = (chunks: () => AsyncIterable<string>) => task.stream(chunks, { name: 'article' });
    if (this.model.available) {
      try {
        const prompt = { ...promptFor(brief), signal: task.signal };
        return await stream(() => modelDraft(this.model.stream(prompt), brief));
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        await task.progress(error.message);
      }
    }
    return stream(() => assembledDraft(brief));
  }
}
