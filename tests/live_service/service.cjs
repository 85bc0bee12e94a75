// Small services with no dependencies, each odd in the way that the argument names.
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const { text } = require("node:stream/consumers");
const { setTimeout: sleep } = require("node:timers/promises");

async function charge(body, headers = {}) {
  const request = http.request(`${process.env.GATEWAY_URL}/charges`, { method: "POST", headers });
  return text((await once(request.end(body), "response"))[0]);
}

const chargeOnce = (key, body) => charge(body, { "Idempotency-Key": key });

function connect() {
  const socket = net.connect(new URL(process.env.REDIS_URL).port, "127.0.0.1");
  return async (...words) => {
    if (words.length > 0) socket.write(`*${words.length}\r\n`);
    for (const word of words) socket.write(`$${word.length}\r\n${word}\r\n`);
    return String((await once(socket, "data"))[0]);
  };
}

const remembered = new Map();
let served = 0;

const services = {
  correct: chargeOnce,
  "never-charges": async () => console.log("no card on file"),
  "never-answers": () => new Promise(() => {}),
  exits: () => process.exit(console.log("out of luck") ?? 7),
  spins: () => {
    for (console.log("thinking"); ; );
  },
  blocks: () => connect()("BLPOP", "queue", "0"),
  "remembers-in-memory": (key, body) => {
    if (!remembered.has(key)) remembered.set(key, charge(body));
    return remembered.get(key);
  },
  "remembers-on-disk": (key, body) => {
    const file = `${process.argv[3]}/${key}`;
    if (fs.existsSync(file)) return fs.readFileSync(file);
    return charge(body).then((answer) => fs.writeFileSync(file, answer) ?? answer);
  },
  "answers-first": async (key, body) => void setImmediate(() => chargeOnce(key, body)),
  "wears-out": (key, body) => (++served > 20 ? charge(body) : chargeOnce(key, body)),
  "charges-again-later": (key, body) => {
    sleep(600_000).then(() => charge(body));
    return chargeOnce(key, body);
  },
  "waits-for-the-clock": (key, body) => {
    for (const end = Date.now() + 3; Date.now() < end; );
    return chargeOnce(key, body);
  },
  "waits-for-a-message": async (key, body) => {
    const subscriber = connect();
    const publisher = connect();
    const heard = (async () => {
      let bytes = await subscriber("SUBSCRIBE", key);
      while (!bytes.includes("message")) bytes = await subscriber();
    })();
    // It may be published while the answer to SUBSCRIBE is still on its way.
    while ((await publisher("PUBLISH", key, "go")).startsWith(":0"));
    await heard;
    return chargeOnce(key, body);
  },
};

http
  .createServer(async (request, response) => {
    try {
      const pay = services[process.argv[2]];
      response.end(await pay(request.headers["idempotency-key"], await text(request)));
    } catch {
      response.writeHead(500).end();
    }
  })
  .listen(process.env.PORT, process.env.HOST);
