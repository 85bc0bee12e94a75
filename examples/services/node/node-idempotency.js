// @node-idempotency/core with its defaults. It marks a key "in progress" for a day, so after a
// crash every retry is turned away.
import { Idempotency, IdempotencyError, IdempotencyErrorCodes } from "@node-idempotency/core";
import { RedisStorageAdapter } from "@node-idempotency/storage-adapter-redis";

import { charge, serve } from "./http.js";

const storage = new RedisStorageAdapter({ url: process.env.REDIS_URL });
await storage.connect();
const idempotency = new Idempotency(storage);

serve(async ({ key, payment }) => {
  const headers = { "idempotency-key": key };
  const request = { method: "POST", path: "/pay", headers, body: payment };
  try {
    const stored = await idempotency.onRequest(request);
    if (stored) return { status: 200, body: stored.body };
  } catch (error) {
    if (!(error instanceof IdempotencyError)) throw error;
    const status = error.code === IdempotencyErrorCodes.REQUEST_IN_PROGRESS ? 409 : 422;
    return { status, body: { error: error.message } };
  }
  const body = await charge(payment);
  await idempotency.onResponse(request, { body });
  return { status: 200, body };
});
