import { hasContent, joinMessages, type Message, type Part, type Task } from '#protocol';

/** What a foreign child has said while it worked on the caller's last message. Many give their answer no other way. */
export class WorkingMessages {
  private messages: Message[] = [];
  /** Whether some may have gone by unheard. */
  gapped = false;

  get parts(): Part[] {
    return joinMessages(this.messages);
  }

  add(message: Message | undefined): void {
    if (isAgents(message)) this.messages.push(message);
  }

  /** A snapshot's history replaces what was heard, unless it has less. */
  catchUp({ history = [], status }: Task, afterGap: boolean): void {
    const kept = history.slice(history.findLastIndex(({ role }) => role === 'ROLE_USER') + 1).filter(isAgents);
    const known = new Set(kept.map(identityOf));
    const latest = isAgents(status.message) && !known.has(identityOf(status.message)) ? [status.message] : [];
    for (const message of latest) known.add(identityOf(message));
    const hasAll = kept.length + latest.length >= this.messages.length;
    if (history.length > 0 && hasAll && this.messages.every((message) => known.has(identityOf(message)))) {
      [this.messages, this.gapped] = [[...kept, ...latest], false];
      return;
    }
    const heard = new Set(this.messages.map(identityOf));
    for (const message of [...kept, ...latest]) if (!heard.has(identityOf(message))) this.messages.push(message);
    this.gapped ||= afterGap;
    // With a gap they are no answer, and only test a later history. Polling must not pile them up.
    if (this.gapped) this.messages.splice(1, this.messages.length - 2);
  }

  clear(): void {
    [this.messages, this.gapped] = [[], false];
  }
}

function isAgents(message: Message | undefined): message is Message {
  return message?.role === 'ROLE_AGENT' && hasContent(message.parts);
}

const identityOf = ({ messageId, parts }: Message) => JSON.stringify([messageId, parts]);
