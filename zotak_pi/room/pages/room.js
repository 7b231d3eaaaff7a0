import { $, card, element, follow, redraw, sentence, when } from "/pages/table.js";

const AGAIN_MS = 20000;
let speaker = null;
let calling = new Set();

const minutes = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

function lastResult(result) {
  if (!result) return element("small", "", "No result yet");
  const words = `${result.burns.length ? "" : sentence(result.outcome)}${result.is_corrected ? " corrected" : ""} at ${when(result.time)}`;
  return element("span", "cards", ...result.burns.map((name) => card(name)), element("span", "", words));
}

function table({ table, standing, phase, betting_open, troubles, page, last_result, version, backlog, clock_is_right }) {
  const name = page ? Object.assign(element("a", "", table), { href: page, rel: "noreferrer" }) : table;
  const state = standing === "well" || standing === "faulty" ? (betting_open ? "taking bets" : phase.replace("_", " ")) : standing;
  const facts = [phase && `phase ${phase.replace("_", " ")}`, phase && `backlog ${backlog}`, phase && `clock ${clock_is_right ? "right" : "wrong"}`, version && `version ${version}`];
  const made = element(
    "li",
    standing.replaceAll(" ", "-"),
    element("div", "line", element("h2", "", name), element("b", "", sentence(state), element("span", "waited"))),
    ...troubles.map((trouble) => element("p", "", trouble)),
    lastResult(last_result),
    element("small", "", sentence(facts.filter(Boolean).join(" · "))),
  );
  made.dataset.table = table;
  return made;
}

function beep() {
  if (!speaker) return;
  const tone = new OscillatorNode(speaker, { frequency: 880 });
  tone.connect(new GainNode(speaker, { gain: 0.3 })).connect(speaker.destination);
  tone.start();
  tone.stop(speaker.currentTime + 0.4);
}

// A browser makes no sound until someone has asked for it.
$("sound").onclick = () => {
  speaker?.close();
  speaker = speaker ? null : new AudioContext();
  Object.assign($("sound"), { textContent: speaker ? "Sound is on" : "Sound is off", ariaPressed: Boolean(speaker) });
  beep();
};
setInterval(() => calling.size && beep(), AGAIN_MS);

follow(({ fault, tables }) => {
  // The time that a table has waited is written in, so that its link is not replaced each second.
  redraw($("tables"), tables.map(({ waited_seconds, behind, ...rest }) => rest), table);
  tables.forEach(({ waited_seconds }, at) => {
    $("tables").children[at].querySelector(".waited").textContent = waited_seconds === null ? "" : `, for ${minutes(waited_seconds)}`;
  });
  const before = calling;
  calling = new Set(tables.filter(({ standing }) => !["well", "faulty"].includes(standing)).map((each) => each.table));
  if ([...calling].some((each) => !before.has(each))) beep();
  $("summary").textContent = `${tables.length} tables, ${calling.size || "none"} needing someone`;
  document.title = `${calling.size ? `(${calling.size}) ` : ""}Zotak Poker: room`;
  Object.assign($("fault"), { hidden: !fault, textContent: `The room is not getting all it should from the broker. Call IT. ${fault}` });
}, "the room");
