import { z } from 'zod';

export const uploadedFileSchema = z
  .object({
    url: z.string().describe('Send it as the `url` of a file part.'),
    size: z.int(),
    sha256: z.string().describe('In hexadecimal.'),
  })
  .meta({ id: 'UploadedFile' });

export type UploadedFile = z.infer<typeof uploadedFileSchema>;
