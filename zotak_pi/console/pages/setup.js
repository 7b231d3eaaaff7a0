// Live pictures and tags, which the table gives only while it is closed.
import { offerLesson } from "./lesson.js";
import { ask, isLoggedIn } from "./session.js";
import { $, cardName, element, sentence } from "./table.js";

const LOOK_MS = 400;

function describe(seen) {
  if (seen.kind === "rfid") {
    const tags = seen.card ? `${cardName(seen.card)} of deck ${seen.deck}` : seen.uids.join(", ") || "No tag";
    return [element("li", seen.fault ? "bad" : "good", sentence(seen.fault) ?? tags)];
  }
  const read = element("li", seen.card ? "good" : "bad", seen.card ? `Reads ${cardName(seen.card)}` : sentence(seen.reason));
  const empty = seen.knows_empty ? [] : [element("li", "bad", "The empty box is not learnt yet.")];
  return [read, ...empty, ...seen.checks.map(({ name, passed, advice }) => element("li", passed ? "good" : "bad", `${sentence(name)}: ${advice}`))];
}

async function watch(box) {
  const [picture, checks, outcome] = [new Image(), element("ul", ""), element("p", "")];
  const calibrate = element("button", "", `Calibrate box ${box}`);
  picture.alt = `Box ${box}, live`;
  calibrate.onclick = () =>
    ask("calibrate", { box }).then(
      () => (outcome.textContent = "Calibrated. The bright part of the picture is now this box. Lift the card, and learn the empty box."),
      (error) => (outcome.textContent = error.message),
    );
  const learnEmpty = element("button", "", `Learn empty box ${box}`);
  learnEmpty.onclick = () =>
    ask("empty", { box }).then(
      () => (outcome.textContent = "The empty box is learnt."),
      (error) => (outcome.textContent = error.message),
    );
  $("looks").append(element("div", "", element("b", "", `Box ${box}`), picture, checks, calibrate, learnEmpty, outcome));
  for (;;) {
    let seen = null;
    try {
      if (isLoggedIn() && !$("setup").hidden) seen = await ask("look", { box });
      checks.replaceChildren(...(seen ? describe(seen) : []));
    } catch (error) {
      checks.replaceChildren(element("li", "bad", error.message));
    }
    picture.hidden = calibrate.hidden = learnEmpty.hidden = !seen?.picture;
    if (seen?.picture) offerLesson(box, seen.decks);
    if (seen?.picture) picture.src = `data:image/jpeg;base64,${seen.picture}`;
    else picture.removeAttribute("src");
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
  }
}

[2, 3].forEach(watch);
