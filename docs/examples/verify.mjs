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

const points = (card) => Math.min("A23456789TJQK".indexOf(card[0]) + 1, 10);
const totalOf = ([second, third]) => points(second) + points(third);
const pairOf = (ranks) => ([second, third]) => second[0] === third[0] && ranks.includes(second[0]);
const totalIn = (...totals) => (burns) => totals.includes(totalOf(burns));
const redsIn = (...counts) => (burns) => counts.includes(burns.filter((card) => "dh".includes(card[1])).length);

// Each square, in layout order, with the test of whether two burns win it.
const SQUARES = Object.entries({
  pair_2: pairOf("2"),
  pair_a_k: pairOf("AK"),
  pair_9_10_j_q: pairOf("9TJQ"),
  total_8_9: totalIn(8, 9),
  total_4_5_6_8_10: totalIn(4, 5, 6, 8, 10),
  total_3_7_9_16: totalIn(3, 7, 9, 16),
  both_red: redsIn(2),
  both_black: redsIn(0),
  total_15_16_18_19_20: totalIn(15, 16, 18, 19, 20),
  total_11_12_13_14_15_17: totalIn(11, 12, 13, 14, 15, 17),
  same_colour: redsIn(0, 2),
});

// Works out a result or a correction again, from its burns and the odds at which its hand opened.
function checkSquares(event, odds) {
  const { outcome, burns, total, squares } = event.data;
  const isResolved = outcome === "resolved";
  const areTwoCards = burns.length === 2 && burns[0] !== burns[1] && burns.every((card) => /^[A2-9TJQK][cdhs]$/.test(card));
  check(isResolved ? areTwoCards : ["returned", "void"].includes(outcome) && !burns.length, "the burns do not fit the outcome", event);
  check(total === (isResolved ? totalOf(burns) : null), "wrong total", event);
  check(squares.length === SQUARES.length, "wrong number of squares", event);
  SQUARES.forEach(([id, winsOn], at) => {
    const result = !isResolved ? "return" : winsOn(burns) ? "win" : "lose";
    const stated = squares[at];
    check(stated.id === id && stated.odds === odds[id] && stated.result === result, `${id} should be a ${result} at ${odds[id]} to 1`, event);
  });
}

// A restored table counts on from its backup, so only revisions in one epoch can be compared.
function isRevisionInOrder({ type, epoch, data: { revision } }, hand) {
  const isNext = epoch !== hand.epoch || revision === hand.revision + 1;
  return Number.isSafeInteger(revision) && isNext && (type === "zotak.hand.result" ? revision === 1 : revision > 1);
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
const hands = new Map();
const openHands = new Map();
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
  const handKey = `${event.source} ${subject}`;
  if (type === "zotak.hand.opened") {
    check(subject && !hands.has(handKey), "its hand is not a new one", event);
    check(SQUARES.every(([id]) => Number.isInteger(data.odds[id]) && data.odds[id] >= 1), "a square has no odds", event);
    hands.set(handKey, { odds: data.odds, epoch: event.epoch, revision: 0 });
    openHands.set(event.epoch, handKey);
  }
  if (type === "zotak.hand.bets_closed" && hands.has(handKey)) hands.get(handKey).closedAt ??= Date.parse(event.time);
  if (type === "zotak.hand.laid") seals.set(`${subject}:${data.box}`, data.seal);
  if (type === "zotak.hand.burn") commitments.set(`${subject}:${data.box}`, data.commitment);
  if (type === "zotak.hand.result" || type === "zotak.hand.corrected") {
    for (const { box, card, salt } of data.openings) {
      check(sha256(`${subject}:${box}:${card}:${salt}`) === commitments.get(`${subject}:${box}`), "bad commitment", event);
    }
    for (const { box, card, evidence, salt } of data.seals ?? []) {
      const sealed = seals.get(`${subject}:${box}`);
      check(!sealed || sealed === sha256([subject, box, card, evidence, salt].join(":")), "bad seal", event);
      check(!card || card === data.burns[box - 2], "burns differ from those that were laid", event);
    }
    const opened = new Set(data.seals?.map(({ box }) => box));
    const isShut = (box) => seals.has(`${subject}:${box}`) && !opened.has(box);
    check(data.supervisor || !data.burns.length || ![2, 3].some(isShut), "a seal is not opened", event);
    const locked = data.openings.map(({ card }) => card).join();
    check(data.supervisor || data.burns.join() === locked, "burns differ from those that locked", event);

    const hand = hands.get(handKey);
    check(hand, "its hand was never opened", event);
    checkSquares(event, hand.odds);
    check(isRevisionInOrder(event, hand), "wrong revision", event);
    check(type === "zotak.hand.result" || data.supervisor, "no supervisor made this correction", event);
    const isOpen = openHands.get(event.epoch) === handKey;
    if (type === "zotak.hand.result") check(isOpen || data.outcome !== "resolved", "its hand is not open", event);
    if (isOpen) openHands.delete(event.epoch);
    const closedAt = Date.parse(data.bets_closed_at);
    const earlier = (hand.epoch === event.epoch && hand.closedAt) || closedAt;
    check(Math.abs(closedAt - earlier) <= 2, "it moves the time at which betting closed", event);
    Object.assign(hand, { epoch: event.epoch, revision: data.revision, closedAt });
    console.log([event.simulated ? "SIMULATED" : "real", subject, data.revision, data.outcome, ...data.burns].join(" "));
  }
}
