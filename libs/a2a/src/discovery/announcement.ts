import { z } from 'zod';
import { appName } from '#auth';
import { webUrl } from '#client';
import { profileSchema, shortText } from '#registry';

/** What a replica says of itself. Saying it again is its heartbeat. */
export const announcementSchema = z.object({
  boot: shortText.describe('New with each process.'),
  agents: z
    .array(
      z.object({
        url: webUrl.describe("The agent's endpoint, as peers reach this replica."),
        publicUrl: webUrl.describe('The same, as outside callers reach the app.'),
        profile: profileSchema.extend({ name: appName }),
      }),
    )
    .max(1000),
});

export type Announcement = z.infer<typeof announcementSchema>;

/** A place where an app makes itself known. Both methods are idempotent. */
export interface Registrar {
  readonly name: string;
  announce(announcement: Announcement, signal: AbortSignal): Promise<void>;
  withdraw(announcement: Announcement, signal: AbortSignal): Promise<void>;
}
