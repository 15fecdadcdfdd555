import { connect, createServer } from 'node:net';
import { listen } from './listen.js';

/** Stands between an app and PostgreSQL, and goes wrong on request. */
export async function startDatabaseProxy(databaseUrl) {
  const url = new URL(databaseUrl);
  const port = Number(url.port);
  const sockets = new Set();
  let paused = false;
  let cut;

  const server = createServer((app) => {
    const database = connect(port, '127.0.0.1');
    let dropsReply = false;
    for (const [socket, other] of [
      [app, database],
      [database, app],
    ]) {
      sockets.add(socket.on('error', () => {}).on('close', () => other.destroy()));
    }
    app.on('data', (data) => {
      const losing = cut && data.includes('commit_writes') && data.includes(cut.marker) && cut.what;
      if (losing) cut = undefined;
      if (losing === 'request') return app.destroy();
      dropsReply ||= losing === 'reply';
      database.write(data);
    });
    database.on('data', (data) => (dropsReply ? app.destroy() : app.write(data)));
    if (paused) app.pause();
  });
  url.port = (await listen(server)).port;

  return {
    url: url.href,
    /** Cuts the connection at the next commit that holds `marker`, losing its `request` or its `reply`. */
    lose: (what, marker) => (cut = { what, marker }),
    pause(now) {
      paused = now;
      for (const socket of sockets) socket[now ? 'pause' : 'resume']();
    },
    close: () => server.close(),
  };
}
