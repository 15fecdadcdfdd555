const SETTLE_MS = 100;
const AIMING_MS = 1000;
const LONGEST_HOLD_MS = 10_000;

let [isDown, busyUntil] = [false, 0];
addEventListener('pointerdown', () => (isDown = true), true);
for (const type of ['pointerup', 'pointercancel', 'contextmenu']) {
  addEventListener(type, () => ([isDown, busyUntil] = [false, Date.now() + SETTLE_MS]), true);
}
addEventListener('pointermove', ({ target }) => {
  if (target instanceof Element && target.closest('tbody, nav.conversations')) busyUntil = Date.now() + AIMING_MS;
});

/** Waits while the user presses on something or aims at a row, so that nothing moves from under a click. */
export async function pointerAtRest(): Promise<void> {
  const latest = Date.now() + LONGEST_HOLD_MS;
  const isBusy = () => (isDown || Date.now() < busyUntil) && Date.now() < latest;
  while (isBusy()) await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
}
