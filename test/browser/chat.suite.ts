import { readFile } from 'node:fs/promises';
import { describe, expect, it } from 'vitest';
import { inspect, loseReplies } from './browser.js';
import { button, home, login, network, office, region, reply, say, signedIn, start, textOf } from './fixture.js';

describe('the chat', () => {
  it("books a ticket through a question and opens the run's graph, by keyboard alone", async () => {
    const page = await signedIn();
    const { keyboard } = page;
    const tabTo = async (selector: string, key = 'Tab') => {
      for (let presses = 0; presses < 60 && !(await page.locator(`${selector}:focus`).count()); presses++)
        await keyboard.press(key);
      await keyboard.press('Enter');
    };
    await page.locator('textarea:focus').waitFor();
    await keyboard.type('Book a train from Beijing to Shanghai\n');
    await expect.poll(textOf(reply(page))).toContain('input required');
    await page.reload();
    await expect.poll(textOf(reply(page))).toContain('input required');
    await keyboard.type('tomorrow\n');
    await expect.poll(textOf(reply(page))).toMatch(/BK\w+[^]*completed/);

    await tabTo('summary:has-text("Routed to ticket/book_ticket")', 'Shift+Tab');
    await expect.poll(textOf(page.getByRole('log'))).toMatch(/book_ticket chosen[^]*classifier/);
    await inspect(page, 'chat');
    await tabTo('a:text("Open the run")');
    await region(page, 'Graph').waitFor();
    await tabTo('.node:has-text("book_ticket")');
    await expect.poll(textOf(region(page, 'Selected step'))).toMatch(/completed[^]*BK\w+/);
    await expect.poll(textOf(region(page, 'Audit trail'))).toContain('task.continued');
    await inspect(page, 'run', { height: 2000 });

    const booking = /BK\w+/.exec(await region(page, 'Selected step').innerText())![0];
    await page.goto(`${home}#/audit?q=${booking.toLowerCase()}`);
    await expect.poll(textOf(page.getByRole('table'))).toContain('booking.made');
  });

  it('shows text as it streams, and keeps it through a reload and a cancel', async () => {
    const page = await signedIn();
    await say(page, 'Recite a poem');
    await expect.poll(textOf(reply(page))).toContain('Once upon a midnight');
    await inspect(page, 'chat-streaming');
    await page.reload();
    await button(page, 'Cancel').click();
    await expect.poll(textOf(reply(page))).toMatch(/recite[^]*Once upon a midnight[^]*canceled/);
  });

  it("shows an agent's markup and files as text", async () => {
    const page = await signedIn();
    const markup = '<img src=x onerror=alert(1)><script>alert(1)</script>';
    await page.locator('input[type=file]').setInputFiles([
      { name: '<b>page.html', mimeType: 'text/html', buffer: Buffer.from(markup) },
      { name: 'drawing.svg', mimeType: 'image/svg+xml', buffer: Buffer.from('<svg onload="alert(1)"/>') },
    ]);
    await button(page, 'Remove drawing.svg').waitFor();
    await say(page, `# Parrot, repeat this\n${markup} [here](javascript:alert(1)) ![pixel](${login.issuer}/pixel)`);
    await expect.poll(textOf(reply(page))).toContain('completed');
    expect(await reply(page).innerText()).toContain(markup);
    expect(await reply(page).getByRole('heading').innerText()).toBe('Parrot, repeat this');
    expect(await page.getByRole('log').locator('img, script, svg, [href^=javascript]').count()).toBe(0);
    await inspect(page, 'chat-files');

    const file = reply(page).getByRole('link', { name: '<b>page.html' });
    const [download] = await Promise.all([page.waitForEvent('download'), file.click()]);
    expect(await readFile(await download.path(), 'utf8')).toBe(markup);
    // Opened as a page, it is still only downloaded.
    await expect(page.goto((await file.getAttribute('href'))!)).rejects.toThrow('Download is starting');
  });

  it('is the same in two tabs, and answers by choices and by a form', async () => {
    const { contextId, taskId } = await start(undefined, 'lunch', 'Order lunch');
    const [chat, run] = await Promise.all([signedIn(`chat/${contextId}`), signedIn(`tasks/${taskId}`)]);
    await button(chat, 'Soup').waitFor();
    await inspect(chat, 'chat-choices');
    await button(run, 'Soup').click();
    await chat.getByLabel('guests').fill('3');
    await button(chat, 'Send the form').click();
    await expect.poll(textOf(reply(chat))).toContain('Soup for {"guests":3}');
    await say(chat, 'What is the sine of 0.5?');
    await expect.poll(textOf(reply(chat))).toContain('0.479426');
    await expect.poll(textOf(region(run, 'Answer'))).toContain('Soup for');

    const stranger = await signedIn(`chat/${contextId}`, await network.token({ sub: 'mallory' }));
    await stranger.getByText('Conversation not found').waitFor();
  });

  it('keeps a message and its large file until it is known to have arrived, and acts once', async () => {
    const page = await signedIn('', await network.token({ sub: 'noor' }));
    const buffer = Buffer.alloc(2 * 1024 * 1024, 'x');
    await page.locator('input[type=file]').setInputFiles({ name: 'large.txt', mimeType: 'text/plain', buffer });
    await button(page, 'Remove large.txt').waitFor();
    await page.getByLabel('Agent', { exact: true }).selectOption('office');
    const restore = await loseReplies(page, 'POST', 'ask');
    await say(page, 'Pay the plumber');
    await expect.poll(textOf(page.getByRole('alert'))).toContain('Sending it again is safe');
    await restore();
    await page.reload();
    await button(page, 'Send').click();
    await expect.poll(textOf(reply(page))).toContain('Paid, with 1 files');
    expect(office.payments.filter((text) => text === 'Pay the plumber')).toHaveLength(1);
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'large.txt').click()]);
    expect((await readFile(await download.path())).equals(buffer)).toBe(true);

    // Within a conversation, the server's copy shows that the message arrived.
    await loseReplies(page, 'POST', 'ask');
    await say(page, 'Pay the roofer');
    await expect.poll(textOf(reply(page))).toContain('Paid, with 0 files');
    await expect.poll(() => page.getByLabel('Message').inputValue()).toBe('');
    expect(office.payments.filter((text) => text === 'Pay the roofer')).toHaveLength(1);
  });
});
