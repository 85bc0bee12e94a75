// Preloaded into Node. Math.random seeds itself once, so in a process that serves many runs, retry
// jitter would depend on the runs before. idemsim seeds /dev/urandom anew for each run.
const { openSync, readSync } = require("node:fs");

const device = openSync("/dev/urandom");
const bytes = Buffer.alloc(6);

Math.random = () => {
  readSync(device, bytes);
  return bytes.readUIntLE(0, bytes.length) / 2 ** 48;
};
