import { refreshHistory } from "./history.js";
import { startOrder } from "./orders.js";
import "./setup.js";
import { $, element, follow, sentence } from "./table.js";

const PARTS = { box2: "Box 2", box3: "Box 3", shoe: "Shoe", feed: "Feed", disk: "Disk", journal: "Journal", clock: "Clock" };

function showHealth(view) {
  const waiting = view.backlog ? `, ${view.backlog} events waiting` : "";
  const sensors = (health, text) =>
    Object.fromEntries(Object.entries(view.sensors).flatMap(([part, is]) => (is === health ? [[part, text]] : [])));
  const good = { ...sensors("ok", "working"), feed: "connected", disk: "has room", clock: "synchronised" };
  const faults = {
    ...sensors("fault", "starting"),
    ...(view.connected ? {} : { feed: "not connected" }),
    ...(view.clock_synchronised ? {} : { clock: "not synchronised" }),
    ...view.faults,
  };
  const lines = Object.entries({ ...good, ...faults }).map(([part, text]) =>
    element("li", part in faults ? "bad" : "good", `${PARTS[part]}: ${text}${part === "feed" ? waiting : ""}`),
  );
  $("health").replaceChildren(...lines);
}

let listed = "";
follow((view) => {
  $("phase").textContent = `Table ${view.table}: ${view.phase.replace("_", " ")}`;
  $("prompt").textContent = `The dealer sees: ${view.prompt}. ${view.advice}`;
  $("holds").replaceChildren(...view.holds.map((hold) => element("li", "", sentence(hold))));
  $("setup").hidden = view.phase !== "closed";
  for (const button of $("actions").children) {
    button.disabled = !view.allowed.includes(button.value);
    button.onclick = () => startOrder(button.value, view.hand);
  }
  showHealth(view);
  const headline = JSON.stringify([view.hand, view.phase, view.holds, view.recent]);
  if (headline !== listed) refreshHistory();
  listed = headline;
});
