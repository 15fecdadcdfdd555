import { z } from 'zod';
import { handedOn, protoMessage, type PushConfig, repeated } from '#protocol';

/** 0.3's `PushNotificationConfig`. It offers several schemes where 1.0 names one, and the first is used. */
export const webhookSchema = protoMessage({
  id: handedOn,
  url: handedOn,
  token: handedOn,
  authentication: protoMessage({ schemes: repeated(z.string(), 16).optional(), credentials: handedOn })
    .transform(({ schemes, credentials }) =>
      schemes?.[0] || credentials ? { scheme: schemes?.[0], credentials } : null,
    )
    .optional(),
});

export function writeWebhook({ id, url, authentication }: PushConfig) {
  return { id, url, authentication: authentication && { schemes: [authentication.scheme] } };
}
