export { Downloads } from './downloads.js';
export { FileLinks } from './file-links.js';
export { FileSweep } from './file-sweep.js';
export { FileWriter } from './file-writer.js';
export { FileReader } from './file-reader.js';
export { FilesModule } from './files.module.js';
export { FileRefusal } from './refusal.js';
export { Transfers } from './transfers.js';
