import { $, card, element, follow, oddsText } from "./table.js";

const NO_BURNS = { returned: "Returned", void: "Void" };

function money(minorUnits, currency) {
  const digits = new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits;
  const format = { style: "currency", currency, trailingZeroDisplay: "stripIfInteger" };
  return new Intl.NumberFormat(undefined, format).format(minorUnits / 10 ** digits);
}

follow((view) => {
  const { limits, phase } = view;
  const last = view.recent[0]?.result;
  // Lit squares during a hand would look like its result.
  const isLit = (id) => ["open", "ended", "closed"].includes(phase) && last?.squares.some((each) => each.id === id && each.result === "win");

  $("limits").textContent = limits
    ? `Minimum ${money(limits.minimum, limits.currency)}  ·  Maximum ${money(limits.maximum, limits.currency)}`
    : "For the limits, see the table's notice";
  $("betting").className = view.betting_open ? "open" : "";
  $("betting").textContent = view.betting_open ? "Place your bets" : phase === "closed" ? "Table closed" : "No more bets";
  $("caption").textContent = !last ? "" : last.revision > 1 ? "Last hand, corrected" : "Last hand";
  $("burns").replaceChildren(...(last?.burns ?? []).map(card));
  $("total").textContent = !last ? "" : last.total ? `Total ${last.total}` : "Wagers returned";
  $("squares").replaceChildren(
    ...view.squares.map(({ id, name }) =>
      element("li", isLit(id) ? "win" : id, element("span", "", name), element("b", "", oddsText(view.odds[id]))),
    ),
  );
  $("recent").replaceChildren(
    ...view.recent.map(({ result }) => element("li", "cards", ...(result.total ? result.burns.map(card) : [NO_BURNS[result.outcome]]))),
  );
});
