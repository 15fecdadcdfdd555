// Preloaded into the shop by `--without-retry-keys`. A retry then starts afresh, with new idempotency keys.
import { Intake } from '#runtime';

// oxlint-disable-next-line typescript/unbound-method
const { accept } = Intake.prototype;
Intake.prototype.accept = function (...args) {
  delete args[1].message.metadata?.retryOf;
  return accept.apply(this, args);
};
