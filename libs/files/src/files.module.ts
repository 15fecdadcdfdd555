import { Global, Module } from '@nestjs/common';
import { FileChunkRepository, FileRepository, FileSweepRepository } from '#persistence';
import { Downloads } from './downloads.js';
import { FileLinks } from './file-links.js';
import { FileReader } from './file-reader.js';
import { FileSweep } from './file-sweep.js';
import { FileWriter } from './file-writer.js';
import { Stores } from './stores/stores.js';
import { Transfers } from './transfers.js';

const exported = [Downloads, FileLinks, FileReader, FileSweep, FileWriter, Transfers];

@Global()
@Module({
  providers: [...exported, FileChunkRepository, FileRepository, FileSweepRepository, Stores],
  exports: exported,
})
export class FilesModule {}
