import { $, card, element, follow, redraw } from "./table.js";

function money(minorUnits, currency) {
  const digits = new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits;
  const format = { style: "currency", currency, trailingZeroDisplay: "stripIfInteger" };
  return new Intl.NumberFormat(undefined, format).format(minorUnits / 10 ** digits);
}

const cards = (names) => names.map((name) => card(name));

const square = ({ id, name, odds, won }) =>
  element("li", won ? "win" : id, element("span", "", name), element("b", "", odds), ...(won ? [element("small", "", won)] : []));

const past = ({ caption, burns, words }) =>
  element("li", "", element("div", "cards", ...cards(burns), words), element("small", "", caption));

follow(({ limits, betting_open, display: { status, hand, squares, recent } }) => {
  $("limits").textContent = limits
    ? `Minimum ${money(limits.minimum, limits.currency)}  ·  Maximum ${money(limits.maximum, limits.currency)}`
    : "For the limits, see the table's notice";
  $("betting").className = betting_open ? "open" : "";
  $("betting").textContent = status;
  $("last").hidden = !hand;
  $("caption").textContent = hand?.caption;
  $("burns").replaceChildren(...cards(hand?.burns ?? []));
  $("total").textContent = hand?.words;
  redraw($("squares"), squares, square);
  $("recent").replaceChildren(...recent.map(past));
});
