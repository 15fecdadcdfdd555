import { join } from 'node:path';
import axe from 'axe-core';
import { type Browser, chromium, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

/** It can resolve no name, so neither a page nor Chromium itself reaches anything but loopback. */
export function launchBrowser(): Promise<Browser> {
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server'];
  return chromium.launch({ executablePath: process.env.CHROMIUM, args });
}

/** A tab with empty storage. The test fails if a page throws, breaks its policy or asks another origin for anything. */
export async function openTab(browser: Browser, origins: string[]): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, locale: 'en-GB' });
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('console', (message) => {
    if (/Content Security Policy|Trusted/i.test(message.text())) faults.push(message.text());
  });
  context.on('request', (request) => {
    if (!origins.includes(new URL(request.url()).origin)) faults.push(request.url());
  });
  page.setDefaultTimeout(20_000);
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

const VIEWS = [
  { device: 'phone', width: 390, colorScheme: 'dark' },
  { device: 'phone', width: 390, colorScheme: 'light' },
  { device: 'desktop', width: 1280, colorScheme: 'dark' },
  { device: 'desktop', width: 1280, colorScheme: 'light' },
] as const;

/** Fails on a serious fault of accessibility, or on anything that is wider than the window. With SCREENSHOTS, saves each view. */
export async function inspect(page: Page, name: string, { height = 800, checksAccess = true } = {}): Promise<void> {
  const folder = process.env.SCREENSHOTS;
  if (checksAccess && !(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  for (const view of VIEWS) {
    const { device, width, colorScheme } = view;
    const isChecked = view === VIEWS[0] || view === VIEWS[3];
    if (!isChecked && !folder) continue;
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.setViewportSize({ width, height });
    await page.evaluate('new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))');
    if (folder) await page.screenshot({ path: join(folder, `${name}-${device}-${colorScheme}.png`) });
    if (!isChecked) continue;
    expect.soft(await page.evaluate(CUT_OFF), `cut off in ${name} on a ${device}`).toEqual([]);
    if (checksAccess) expect.soft(await page.evaluate(SERIOUS_FAULTS), `${name} on a ${device}`).toEqual([]);
  }
}

const CUT_OFF = `[...document.querySelectorAll('html, main, aside, .table, .graph, .log, .card')]
  .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className || box.tagName)`;

const SERIOUS_FAULTS = `axe.run({ preload: false, resultTypes: ['violations'] }).then(({ violations }) => violations
  .filter(({ impact }) => impact === 'serious' || impact === 'critical')
  .map(({ id, nodes: [node] }) => [id, node.html.slice(0, 150), node.failureSummary].join(' | ')))`;

/** The server gets each such request, and the page gets no answer, until the function that this gives is called. */
export async function loseReplies(page: Page, method: string, path: string): Promise<() => Promise<void>> {
  await page.route(`**/api/v1/${path}`, async (route) => {
    if (route.request().method() !== method) return route.fallback();
    await route.fetch();
    await route.abort('connectionreset');
  });
  return () => page.unrouteAll({ behavior: 'wait' });
}
