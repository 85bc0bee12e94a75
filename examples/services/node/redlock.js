// Lock the key, look for a stored result, charge, store the result. It charges twice when a
// process pauses past the lease, or dies between the charge and the store.
import { Redis } from "ioredis";
import Redlock from "redlock";

import { charge, serve } from "./http.js";

const LEASE_MS = 30_000;

const redis = new Redis(String(process.env.REDIS_URL));
// The published types describe an older ioredis.
const redlock = new Redlock([/** @type {any} */ (redis)], { retryCount: 1 });

serve(async ({ key, payment }) => {
  const lock = await redlock.acquire(`lock:${key}`, LEASE_MS).catch(() => null);
  if (!lock) return { status: 409, body: { error: "in progress" } };
  try {
    const stored = await redis.get(`result:${key}`);
    if (stored) return { status: 200, body: JSON.parse(stored) };
    const body = await charge(payment);
    await redis.set(`result:${key}`, JSON.stringify(body));
    return { status: 200, body };
  } finally {
    await lock.unlock().catch(() => {}); // The lease frees it anyway.
  }
});
