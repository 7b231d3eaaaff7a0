// Verifies one table's events with Node.js alone: node verify.mjs KEYS_FILE EVENTS_FILE
import { createHash, createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";

const lines = (path) => readFileSync(path, "utf8").split("\n").map((line) => line.trim()).filter(Boolean);
const sha256 = (text) => createHash("sha256").update(text).digest("hex");

// RFC 8785 is JSON.stringify with every object's keys sorted.
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.keys(value).sort().map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`);
  return `{${members.join(",")}}`;
}

function check(holds, problem, event) {
  if (!holds) {
    console.error(`event ${event.sequence}: ${problem}`);
    process.exit(1);
  }
}

const [keysFile, eventsFile] = process.argv.slice(2);
const keys = new Map();
for (const [table, x, retired, ...limits] of lines(keysFile).filter((line) => line[0] !== "#").map((line) => line.split(/\s+/))) {
  const name = `urn:zotak:table:${table} ${sha256(Buffer.from(x, "base64url")).slice(0, 16)}`;
  const ends = retired === "retired" ? limits.map((limit) => limit.split(":")) : keys.get(name)?.ends;
  keys.set(name, { key: createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } }), ends });
}

const chains = new Map();
const commitments = new Map();
const seals = new Map();
for (const event of lines(eventsFile).map((line) => JSON.parse(line))) {
  const { signature, ...signed } = event;
  const { key, ends } = keys.get(`${event.source} ${event.keyid}`) ?? {};
  check(key && verify(null, Buffer.from(canonical(signed)), key, Buffer.from(signature, "base64url")), "bad signature", event);
  if (ends) {
    const [, end, hash] = ends.find(([epoch]) => epoch === event.epoch) ?? [];
    const isLast = Number(event.sequence) === Number(end) && sha256(canonical(event)).startsWith(hash);
    check(Number(event.sequence) < Number(end) || isLast, "beyond its retired key's limit", event);
  }

  const last = chains.get(event.epoch) ?? { sequence: 0, hash: "0".repeat(64) };
  check(Number(event.sequence) === last.sequence + 1 && event.previous === last.hash, "broken chain", event);
  chains.set(event.epoch, { sequence: last.sequence + 1, hash: sha256(canonical(event)) });

  const { type, subject, data } = event;
  if (type === "zotak.hand.laid") seals.set(`${subject}:${data.box}`, data.seal);
  if (type === "zotak.hand.burn") commitments.set(`${subject}:${data.box}`, data.commitment);
  if (type === "zotak.hand.result" || type === "zotak.hand.corrected") {
    for (const { box, card, salt } of data.openings) {
      check(sha256(`${subject}:${box}:${card}:${salt}`) === commitments.get(`${subject}:${box}`), "bad commitment", event);
    }
    for (const { box, card, evidence, salt } of data.seals ?? []) {
      check(sha256([subject, box, card, evidence, salt].join(":")) === seals.get(`${subject}:${box}`), "bad seal", event);
      check(!card || card === data.burns[box - 2], "burns differ from those that were laid", event);
    }
    const opened = new Set(data.seals?.map(({ box }) => box));
    const isShut = (box) => seals.has(`${subject}:${box}`) && !opened.has(box);
    check(data.supervisor || !data.burns.length || ![2, 3].some(isShut), "a seal is not opened", event);
    const locked = data.openings.map(({ card }) => card).join();
    check(data.supervisor || data.burns.join() === locked, "burns differ from those that locked", event);
    console.log([event.simulated ? "SIMULATED" : "real", subject, data.revision, data.outcome, ...data.burns].join(" "));
  }
}
