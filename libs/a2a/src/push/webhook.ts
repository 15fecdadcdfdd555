import type { SecretBox } from '#auth';
import type { TaskPushNotificationConfig } from '#protocol';

export type Webhook = Pick<TaskPushNotificationConfig, 'url' | 'token' | 'authentication'>;

/** The URL is encrypted too, since many services put the secret in it. */
export function encryptWebhook(box: SecretBox, { url, token, authentication }: Webhook): string {
  return box.encrypt(JSON.stringify({ url, token, authentication }));
}

export function decryptWebhook(box: SecretBox, encrypted: string): Webhook {
  return JSON.parse(box.decrypt(encrypted)) as Webhook;
}

export function credentialsOf({ token, authentication }: Webhook): Record<string, string> {
  return {
    ...(token && { 'x-a2a-notification-token': token }),
    ...(authentication?.credentials && { authorization: `${authentication.scheme} ${authentication.credentials}` }),
  };
}
