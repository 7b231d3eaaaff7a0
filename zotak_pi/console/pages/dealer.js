import { $, card, element, follow, oddsText, post, sentence } from "./table.js";

const PHASES = { open: "Bets", preflop: "Preflop", flop: "Flop", turn: "Turn", river: "River", ended: "Settle" };
const OTHER_PHASES = { paid: "Pot paid", voided: "Void", sitting_out: "Sitting out", closed: "Closed" };
const SIGNS = {
  empty: ["", "Empty"],
  due: ["due", "Empty"],
  laid: ["laid", "Burn laid ✓"],
  unread: ["trouble", "Burn not read"],
  stray: ["trouble", "Card out of turn"],
  card: ["", "Card"],
  several: ["trouble", "Several cards"],
  fault: ["trouble", "Sensor down"],
};
const BUTTONS = { deal: "Deal", flop: "Flop", noflop: "No flop", box2: "box 2", box3: "box 3", end: "End", auto: "Auto-deal" };

function showPhases({ phase }) {
  const phases = phase in PHASES ? PHASES : { ...PHASES, [phase]: OTHER_PHASES[phase] };
  $("phases").replaceChildren(
    ...Object.entries(phases).map(([key, name]) => element("li", key === phase ? "now" : "", name)),
  );
}

function box(view, number) {
  const [style, text] = SIGNS[view.signs[number]];
  return element("div", `box ${style}`, element("b", "", number), text);
}

// The burns are often cleared before the wagers are paid, so the result stays until the next Deal.
function showResult(view) {
  const result = ["ended", "open", "voided", "sitting_out"].includes(view.phase) && !view.holds.length && view.recent[0]?.result;
  $("result").hidden = !result;
  if (!result) return false;
  const winners = result.squares.filter((square) => square.result === "win");
  const names = Object.fromEntries(view.squares.map(({ id, name }) => [id, name]));
  const verdict = result.outcome !== "resolved" ? "return every wager" : winners.length ? "pay, left to right" : "no square wins";
  const prefix = result.revision > 1 ? "Corrected: " : ["open", "sitting_out"].includes(view.phase) ? "Last hand: " : "";
  $("burns").replaceChildren(...result.burns.map(card));
  $("total").textContent = result.total ? `Total ${result.total}` : "";
  $("verdict").textContent = sentence(prefix + verdict);
  $("winners").replaceChildren(
    ...winners.map(({ id, odds }) => element("li", "", element("span", "", names[id]), element("b", "", oddsText(odds)))),
  );
  return true;
}

function showControls(view) {
  const names = Object.keys(BUTTONS).filter((name) => view.controls.includes(name));
  $("controls").hidden = !names.length;
  for (const name of names) {
    // Buttons are kept, because one that is replaced under a finger loses the press.
    const button = $(name) ?? $("controls").appendChild(Object.assign(element("button", ""), { id: name }));
    const verb = !name.startsWith("box") ? "" : view.boxes[name.at(-1)] === "empty" ? "Lay in " : "Lift from ";
    button.textContent = verb + BUTTONS[name];
    button.onclick = async () => {
      button.disabled = true;
      await post(`control/${name}`).finally(() => (button.disabled = false));
    };
  }
}

follow((view) => {
  showPhases(view);
  showControls(view);
  $("prompt").textContent = view.prompt;
  $("detail").textContent = [...view.holds, view.advice, sentence(view.refusal)].filter(Boolean).join("\n");
  $("boxes").replaceChildren(box(view, 2), box(view, 3));
  $("main").classList.toggle("with-result", showResult(view));
  $("main").classList.toggle("attention", view.needs_attention || Boolean(view.refusal));
  $("main").classList.toggle("held", view.holds.length > 0);
});
