// The correct one. It passes the key on, so the gateway charges once however often it is asked.
// Redis only saves a call.
import { Redis } from "ioredis";

import { charge, serve } from "./http.js";

const DAY_SECONDS = 86_400;

const redis = new Redis(String(process.env.REDIS_URL));

serve(async ({ key, payment }) => {
  const stored = await redis.get(`result:${key}`);
  if (stored) return { status: 200, body: JSON.parse(stored) };
  const body = await charge(payment, { "Idempotency-Key": key });
  await redis.set(`result:${key}`, JSON.stringify(body), "EX", DAY_SECONDS);
  return { status: 200, body };
});
