import type { SecretBox } from '#auth';
import type { TaskPushNotificationConfig } from '#protocol';

export type Webhook = Pick<TaskPushNotificationConfig, 'url' | 'token' | 'authentication'>;

/** The URL is sealed too, since many services put the secret in it. */
export function sealWebhook(box: SecretBox, { url, token, authentication }: Webhook): string {
  return box.seal(JSON.stringify({ url, token, authentication }));
}

export function openWebhook(box: SecretBox, sealed: string): Webhook {
  return JSON.parse(box.open(sealed)) as Webhook;
}

export function credentialsOf({ token, authentication }: Webhook): Record<string, string> {
  return {
    ...(token && { 'x-a2a-notification-token': token }),
    ...(authentication?.credentials && { authorization: `${authentication.scheme} ${authentication.credentials}` }),
  };
}
