import { z } from 'zod';
import { count, duration, httpUrl } from './values.js';

const GIB = 1024 ** 3;

export const files = {
  FILES_URL: z
    .string()
    .regex(/^s3:\/\/[\w.-]+(\/[^\s?#]*)?$/, 'expected s3://BUCKET/PREFIX')
    .transform((url) => url.replace(/\/+$/, ''))
    .optional()
    .describe('`s3://BUCKET/PREFIX`, the same for every app. Unset, [files](files.md) are in PostgreSQL.'),
  MAX_FILE_BYTES: count.default(10 * GIB).describe('The largest stored file.'),
  MAX_TENANT_FILE_BYTES: count.default(100 * GIB).describe("The most that one tenant's stored files may hold."),
  MAX_FILE_TRANSFERS: count.default(64).describe('Uploads and downloads at once per replica.'),
  RETAIN_UNUSED_FILES: duration.prefault('1d').describe('An upload that no task has used is deleted after this long.'),
  FILE_LINK_LIFETIME: duration.prefault('15m').describe("How long a foreign agent's link to a file works."),
  AWS_REGION: z.string().optional().describe("The bucket's region."),
  AWS_ENDPOINT_URL: httpUrl.optional().describe('An S3-compatible store other than AWS.'),
  AWS_ENDPOINT_URL_S3: httpUrl.optional().describe('Takes the place of `AWS_ENDPOINT_URL`.'),
  AWS_ACCESS_KEY_ID: z
    .string()
    .optional()
    .describe("Unset, the AWS SDK looks for credentials, such as the pod's role."),
  AWS_SECRET_ACCESS_KEY: z.string().optional().describe('Secret. Goes with `AWS_ACCESS_KEY_ID`.'),
  AWS_SESSION_TOKEN: z.string().optional().describe('Secret. For temporary credentials.'),
};
