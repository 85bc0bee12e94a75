// Preloaded into Node. Its generators seed themselves once, so in a process that serves many runs,
// retry jitter and tokens would depend on the runs before. idemsim seeds /dev/urandom for each run.
const crypto = require("node:crypto");
const { openSync, readSync } = require("node:fs");

const device = openSync("/dev/urandom");

function fill(view) {
  readSync(device, new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
  return view;
}

Math.random = () => fill(Buffer.allocUnsafe(6)).readUIntLE(0, 6) / 2 ** 48;

crypto.randomBytes = (size, callback) => {
  const bytes = fill(Buffer.alloc(size));
  return callback ? process.nextTick(callback, null, bytes) : bytes;
};

crypto.randomUUID = () =>
  fill(Buffer.alloc(15))
    .toString("hex")
    .replace(/(.{8})(.{4})(.{3})(.{3})/, "$1-$2-4$3-8$4-");

Object.assign(crypto.webcrypto, { getRandomValues: fill, randomUUID: crypto.randomUUID });
require("node:module").syncBuiltinESMExports();

// Each process serves too few requests for optimised code to repay its compilation.
require("node:v8").setFlagsFromString("--no-opt");
