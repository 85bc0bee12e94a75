// What the three services share: a JSON server on PORT, and a client for the gateway.
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";

/** @typedef {{ key: string, payment: Record<string, unknown> }} Request */
/** @typedef {{ status: number, body: unknown }} Response */

/** @param {(request: Request) => Promise<Response>} pay */
export function serve(pay) {
  const server = http.createServer(async (request, response) => {
    let answer;
    try {
      const payment = /** @type {Request["payment"]} */ (await json(request));
      answer = await pay({ key: String(request.headers["idempotency-key"]), payment });
    } catch (error) {
      answer = { status: 500, body: { error: String(error) } };
    }
    response.writeHead(answer.status, { "Content-Type": "application/json" });
    response.end(JSON.stringify(answer.body));
  });
  server.listen(Number(process.env.PORT), "127.0.0.1");
}

/**
 * Charges the card, which cannot be undone.
 * @param {unknown} payment
 * @param {Record<string, string>} headers
 */
export async function charge(payment, headers = {}) {
  const request = http.request(`${process.env.GATEWAY_URL}/charges`, { method: "POST", headers });
  request.end(JSON.stringify(payment));
  const [response] = await once(request, "response");
  const body = await json(response);
  if (response.statusCode !== 200) throw new Error(`the gateway answered ${response.statusCode}`);
  return body;
}
