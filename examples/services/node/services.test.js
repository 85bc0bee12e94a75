// The ordinary test, against a real Redis. All three services pass it, the two wrong ones too.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

/** @param {http.Server} server */
async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return String(/** @type {import("node:net").AddressInfo} */ (server.address()).port);
}

async function freePort() {
  const server = http.createServer();
  const port = await listen(server);
  server.close();
  return port;
}

/**
 * Retries while the service starts.
 * @param {string} port
 * @param {string} key
 * @returns {Promise<unknown>}
 */
function pay(port, key, triesLeft = 200) {
  const request = { method: "POST", headers: { "Idempotency-Key": key }, body: "{}" };
  return fetch(`http://127.0.0.1:${port}/pay`, request).then(
    (response) => response.json(),
    (error) => (triesLeft ? setTimeout(100).then(() => pay(port, key, triesLeft - 1)) : error),
  );
}

for (const service of ["redlock.js", "node-idempotency.js", "gateway-key.js"]) {
  test(`${service} charges once for each key`, async (t) => {
    let charges = 0;
    const gateway = http.createServer((_, response) => response.end(`{"id":${++charges}}`));
    const [PORT, redisPort] = [await freePort(), await freePort()];
    const env = {
      PORT,
      REDIS_URL: `redis://127.0.0.1:${redisPort}`,
      GATEWAY_URL: `http://127.0.0.1:${await listen(gateway)}`,
    };
    const children = [
      spawn("redis-server", ["--bind", "127.0.0.1", "--port", redisPort, "--save", ""]),
      spawn(process.execPath, [service], { env }),
    ];
    t.after(() => {
      for (const child of children) child.kill();
      gateway.close();
    });

    assert.deepEqual(await pay(PORT, "a"), { id: 1 });
    assert.deepEqual(await pay(PORT, "a"), { id: 1 });
    assert.deepEqual(await pay(PORT, "b"), { id: 2 });
  });
}
