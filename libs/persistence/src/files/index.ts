export { CHUNK_BYTES, FileChunkRepository } from './file-chunk.repository.js';
export { FileSweepRepository } from './file-sweep.repository.js';
export { fileIdIn, type FileOwner } from './file-uses.js';
export { type FileContent, FileRepository, type FileRow } from './file.repository.js';
export { commitWithFiles } from './inline-files.js';
