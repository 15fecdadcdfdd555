import type { Language, WaitingFor } from '#agent';

const WORDING = {
  en: {
    sleep: 'Waiting until',
    callback: 'Waiting for another system to call back',
    approval: "Waiting for someone else's approval",
    question: 'Waiting for an answer',
  },
  zh: { sleep: '等待至', callback: '正在等待其他系统回调', approval: '正在等待他人审批', question: '正在等待回答' },
};

/** The text of a parked task's status. */
export function describeWait({ kind, until }: WaitingFor, language: Language): string {
  return kind === 'sleep' ? `${WORDING[language].sleep} ${until}` : WORDING[language][kind];
}
