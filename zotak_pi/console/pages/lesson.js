// Learning a deck: the grid fills as its cards are laid, and the table asks where it doubts.
import { ask, isLoggedIn } from "./session.js";
import { $, DECK, cardName, element, pause, sentence } from "./table.js";

const LOOK_MS = 200;
const form = $("lesson");
let box = null;
let asked = "";

const complain = (error) => ($("lesson-error").textContent = error.message);

// Unlike a refused answer, trouble with the camera passes by itself.
const stall = (error) => ($("lesson-count").textContent = error.message);

export function offerLesson(cameraBox, decks) {
  box = Math.min(box ?? cameraBox, cameraBox);
  $("learning").hidden = false;
  $("learnt").className = decks.length ? "good" : "bad";
  $("learnt").textContent = decks.length
    ? `Learnt: ${decks.join(", ")}. No card of another design is read.`
    : "No deck is learnt yet, so more burns will need a supervisor. Calibrate, and then learn the house's deck.";
}

function question({ specimen, picture, reason, guess }) {
  const choice = element("select", "", new Option("Which card?", ""), new Option("Not of this deck", "none"));
  choice.append(...DECK.map((name) => new Option(cardName(name), name)));
  choice.ariaLabel = "Which card is this?";
  choice.onchange = () => ask("lesson/answer", { specimen, card: choice.value === "none" ? null : choice.value }).catch(complain);
  const face = Object.assign(new Image(), { src: `data:image/jpeg;base64,${picture}`, alt: "A card in doubt" });
  const words = `${sentence(reason)}.${guess ? ` It may be ${cardName(guess)}.` : ""}`;
  return element("figure", "", face, element("figcaption", "", words), choice);
}

function show({ known, doubts, questions, is_whole }) {
  $("grid").replaceChildren(...DECK.map((name) => element("li", known.includes(name) ? "known" : "", cardName(name))));
  const unsure = doubts ? ` ${doubts} in doubt: lay the rest first, since that often settles them.` : "";
  $("lesson-count").textContent = is_whole
    ? "All 52 cards are known. Name the deck, and save it."
    : `${known.length} of 52. Lay each card in box ${box}, in any order, for a second or so.${unsure}`;
  $("lesson-save").disabled = !is_whole;
  // A list that is replaced while it is open loses the choice.
  if (asked !== JSON.stringify(questions)) $("questions").replaceChildren(...questions.map(question));
  asked = JSON.stringify(questions);
}

function setLearning(isLearning) {
  form.hidden = !isLearning;
  $("lesson-begin").textContent = isLearning ? "Begin again" : "Learn a deck";
  $("lesson-error").textContent = "";
}

// The table keeps a lesson through a reload or a logout, so only "Begin again" throws it away.
$("lesson-begin").onclick = () => (form.hidden ? setLearning(true) : ask("lesson/begin").catch(complain));
form.onsubmit = (event) => {
  event.preventDefault();
  ask("lesson/save", { name: form.deck.value.trim() }).then(() => setLearning(false), complain);
};

async function watch() {
  for (;;) {
    if (isLoggedIn() && !$("setup").hidden && !form.hidden) await ask("lesson/watch", { box }).then(show, stall);
    await pause(LOOK_MS);
  }
}

watch();
