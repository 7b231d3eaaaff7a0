// The list of hands, and one hand's timeline and evidence.
import { startOrder } from "./orders.js";
import { ask, isLoggedIn } from "./session.js";
import { $, cardName, element, sentence } from "./table.js";

const PAGE = 20;
let oldest = null;
let chosen = null;

const quiet = (text) => element("span", "quiet", text);
const when = (time, dateStyle) => new Date(time).toLocaleString(undefined, { dateStyle, timeStyle: "medium" });

function summary(hand) {
  const outcome = hand.total ? `${hand.burns.map(cardName).join(" ")} = ${hand.total}` : sentence(hand.outcome ?? "in play");
  return [outcome, hand.holds.length && "was held", hand.revision > 1 && "corrected"].filter(Boolean).join(", ");
}

function row(hand) {
  const button = element("button", "", quiet(when(hand.opened, "short")), summary(hand));
  button.onclick = () => showHand(hand.hand);
  return element("li", "", button);
}

function evidence({ box, card, kind, jpeg, deck, reads }) {
  const picture = jpeg ? [Object.assign(new Image(), { src: `data:image/jpeg;base64,${jpeg}`, alt: `Burn ${box}` })] : [];
  const note = { tag: `, tag of ${deck ? `deck ${deck}` : "no deck in use"}, heard ${reads} times`, expired: ", picture expired" }[kind] ?? "";
  return element("figure", "", ...picture, element("figcaption", "", `Box ${box}: ${card ? cardName(card) : "unread when laid"}${note}`));
}

async function showHand(id) {
  const hand = await ask("hand", { hand: (chosen = id) });
  if (chosen !== id) return;
  const correct = Object.assign(element("button", "", "Correct"), { disabled: !hand.outcome });
  correct.onclick = () => startOrder("correct", id);
  $("hand").replaceChildren(
    element("h2", "", `Hand ${id.slice(0, 8)}: ${summary(hand)}`),
    element("div", "row", ...hand.evidence.map(evidence)),
    element("ol", "", ...hand.timeline.map(({ time, what }) => element("li", "", quiet(when(time)), sentence(what)))),
    correct,
  );
}

async function load(before) {
  const hands = await ask("history", { count: PAGE, before });
  oldest = hands.at(-1)?.position ?? oldest;
  $("older").hidden = hands.length < PAGE;
  return hands.filter((hand) => hand.has_begun).map(row);
}

export async function refreshHistory() {
  if (!isLoggedIn()) return;
  $("history").replaceChildren(...(await load(null)));
  if (chosen) await showHand(chosen);
}

$("older").onclick = async () => $("history").append(...(await load(oldest)));
document.addEventListener("session", refreshHistory);
document.addEventListener("ordered", refreshHistory);
