import { HttpException } from '@nestjs/common';

const STATUSES = {
  invalid_file: 400,
  file_not_found: 404,
  file_interrupted: 409,
  file_too_large: 413,
  storage_full: 413,
  files_unavailable: 503,
} as const;

/** Why a file cannot be written or read. A route answers with its status, and a task fails with its code. */
export class FileRefusal extends HttpException {
  constructor(
    readonly code: keyof typeof STATUSES,
    message: string,
  ) {
    super(message, STATUSES[code]);
  }
}

/** Another user's file gets the same answer as one that never existed. */
export const fileNotFound = (): FileRefusal => new FileRefusal('file_not_found', 'There is no such file');
