import { createHmac, hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Settings } from '#config';
import { type FileOwner, FileRepository, type FileRow } from '#persistence';
import type { Message, Part } from '#protocol';
import { FileReader } from './file-reader.js';

const digestOf = (signature: string): Buffer => hash('sha256', signature, 'buffer');

/**
 * Links by which a foreign agent reads a file without a token. A link signs the file and the message, and its expiry is
 * in the database. So a message that is sent again is the same to the byte, and its links are good however late it is.
 */
@Injectable()
export class FileLinks {
  constructor(
    private readonly files: FileRepository,
    private readonly reader: FileReader,
    private readonly settings: Settings,
  ) {}

  /** The message, with a link in place of each of the owner's stored files. */
  async sign(message: Message, owner: FileOwner): Promise<Message> {
    const parts: Part[] = [];
    for (const part of message.parts) {
      const file = part.url === undefined ? undefined : await this.reader.find(part.url, owner);
      parts.push(file ? { ...part, url: await this.linkTo(file, message.messageId) } : part);
    }
    return { ...message, parts };
  }

  find(id: string, signature: string): Promise<FileRow | undefined> {
    return this.files.findByLink(id, digestOf(signature));
  }

  private async linkTo({ content, url, linkKey }: FileRow, messageId: string): Promise<string> {
    const signature = createHmac('sha256', linkKey).update(messageId).digest('base64url');
    await this.files.openLink(content, digestOf(signature), this.settings.FILE_LINK_LIFETIME);
    return `${url}/links/${signature}`;
  }
}
