// The dialog in which a supervisor gives an order. It never closes without saying what came of one.
import { picked, picker } from "./picker.js";
import { ask, isLoggedIn, tell } from "./session.js";
import { $, cardName, element, pause, when } from "./table.js";

const EFFECTS = {
  resume: ["Resume the hand", "These holds are lifted, and the hand goes on."],
  enter: ["Enter the burns", "Only once the pot is paid. The hand is resolved with these cards."],
  void: ["Void the hand", "Every wager is returned. The burns are never published."],
  close: ["Close the table", "Any open wagers are returned."],
  open: ["Open the table", "Betting opens for a new hand."],
  vouch: ["Vouch for the boxes", "You have seen that both are empty. Their live pictures will show."],
  correct: ["Correct the result", "A new result is published. The dealer and settlement pay the difference."],
};
const BURNS = { second: "Second burn", third: "Third burn" };
const NEEDS_CONFIRMING = 428;
const form = $("order");
let [title, ofHand] = ["", ""];
let waiting = null;

// `seen` is the hand as it stood when the button was pressed. If that has changed, the table refuses.
export async function startOrder(action, seen) {
  const read = action === "enter" ? await ask("burns", { hand: seen.hand }).catch(() => []) : [];
  const needsBurns = () => action === "enter" || (action === "correct" && form.outcome.value === "resolved");
  tell("");
  if (!isLoggedIn()) return tell("You have been logged out, and nothing was done. Log in again.");
  form.reset();
  [title, $("order-effect").textContent] = EFFECTS[action];
  $("order-title").textContent = title;
  $("order-hand").textContent = seen.hand && !["open", "vouch"].includes(action) ? `Hand ${seen.hand.slice(0, 8)}: ${seen.standing}` : "";
  ofHand = ["close", "open", "vouch"].includes(action) ? "" : `Hand ${seen.hand.slice(0, 8)}.`;
  $("order-holds").replaceChildren(...seen.holds.map((hold) => element("li", "", hold)));
  $("order-outcome").hidden = action !== "correct";
  $("order-burns").replaceChildren(
    ...Object.entries(BURNS).map(([name, label], at) =>
      picker(name, read[at] ? `${label}, read as ${cardName(read[at])}` : label, read[at] ?? seen.burns?.[at]),
    ),
  );
  form.onchange = (event) => {
    $("order-burns").hidden = !needsBurns();
    for (const each of $("order-burns").children) each.disabled = !needsBurns();
    // A confirmation is for the cards that were refused, and no others.
    if (event?.target.type !== "checkbox" && event?.target.name !== "reason") askToOverrule(false);
  };
  form.onchange();
  form.onsubmit = (event) => {
    event.preventDefault();
    const burns = needsBurns() ? Object.keys(BURNS).map((name) => picked(form, name)) : [];
    const { hand, holds, position } = seen;
    send({ action, hand, holds, position, burns, outcome: form.outcome.value, reason: form.reason.value, overrules: form.overrules.checked });
  };
  $("dialog").showModal();
}

function askToOverrule(isAsked) {
  $("overrule").hidden = !isAsked;
  Object.assign(form.overrules, { required: isAsked, checked: false });
  $("order-error").textContent = "";
}

async function send(order) {
  const ticket = (waiting = crypto.randomUUID());
  $("confirm").disabled = true;
  $("order-error").textContent = "Waiting for the table…";
  try {
    await ask("order", { ...order, ticket });
    finish(ticket, true);
  } catch (error) {
    if (waiting !== ticket) return;
    if (error.status === 401) return finish(ticket, false, "You had been logged out. Log in, and give it again.");
    if (!error.status) return withdraw(ticket, "The table did not get it.");
    waiting = null;
    $("confirm").disabled = false;
    if (error.status === NEEDS_CONFIRMING) askToOverrule(true);
    $("order-error").textContent = `Not done. ${error.message}`;
    $("confirm").scrollIntoView({ block: "nearest" });
  }
}

// An order with no answer may yet arrive, so the table is told to refuse it, and says if it is too late.
async function withdraw(ticket, why) {
  $("order-error").textContent = "It is not known yet whether this was done. Asking the table…";
  while (waiting === ticket) {
    try {
      const { was_done } = await ask("withdraw", { ticket });
      finish(ticket, was_done, was_done ? "" : why);
    } catch (error) {
      if (error.status === 401) finish(ticket, null, "Log in, and look at the history before you give it again.");
      await pause(1000);
    }
  }
}

function finish(ticket, wasDone, advice = "") {
  if (waiting !== ticket) return;
  waiting = null;
  $("confirm").disabled = false;
  $("dialog").close();
  const fate = wasDone === null ? "it is not known whether this was done" : wasDone ? `done at ${when(Date.now())}` : "not done";
  tell(`${title}: ${fate}. ${advice || ofHand}`, wasDone);
}

function cancel(event) {
  event.preventDefault();
  if (waiting) withdraw(waiting, "You cancelled it.");
  else $("dialog").close();
}
$("cancel").onclick = $("dialog").oncancel = cancel;
// A browser may close a dialog whatever the page says.
$("dialog").onclose = () => waiting && withdraw(waiting, "You cancelled it.");

document.addEventListener("session", () => {
  if (isLoggedIn() || waiting || !$("dialog").open) return;
  $("dialog").close();
  tell(`${title}: not done. You have been logged out.`);
});
