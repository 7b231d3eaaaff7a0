// The dialog in which a supervisor gives an order and its reason.
import { ask } from "./session.js";
import { $, DECK, cardName } from "./table.js";

const EFFECTS = {
  resume: ["Resume the hand", "Every hold is lifted, and the hand goes on."],
  enter: ["Enter the burns", "Only once the pot is paid. The hand is resolved with these cards."],
  void: ["Void the hand", "Every wager is returned. Nobody ever sees the burns."],
  close: ["Close the table", "Any open wagers are returned."],
  open: ["Open the table", "Betting opens for a new hand."],
  correct: ["Correct the result", "A new result is published, and settlement pays the difference."],
};
const form = $("order");
for (const select of [form.second, form.third]) {
  select.append(new Option("", ""), ...DECK.map((name) => new Option(cardName(name), name)));
}

// The order names the hand that was on the screen when its dialog opened.
export function startOrder(action, hand) {
  const needsBurns = () => action === "enter" || (action === "correct" && form.outcome.value === "resolved");
  form.reset();
  form.onchange = () => {
    $("order-burns").hidden = !needsBurns();
    form.second.required = form.third.required = needsBurns();
  };
  form.onchange();
  [$("order-title").textContent, $("order-effect").textContent] = EFFECTS[action];
  $("outcome").hidden = action !== "correct";
  $("order-error").textContent = "";
  form.onsubmit = async (event) => {
    event.preventDefault();
    const burns = needsBurns() ? [form.second.value, form.third.value] : [];
    event.submitter.disabled = true;
    try {
      await ask("order", { action, hand, burns, outcome: form.outcome.value, reason: form.reason.value });
      $("dialog").close();
      document.dispatchEvent(new Event("ordered"));
    } catch (error) {
      $("order-error").textContent = error.message;
    } finally {
      event.submitter.disabled = false;
    }
  };
  $("dialog").showModal();
}

$("cancel").onclick = () => $("dialog").close();
