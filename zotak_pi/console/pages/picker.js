// Picks one card, by its rank and then its suit.
import { RANKS, SUITS, element } from "./table.js";

function choices(name, values, label, chosen) {
  const choice = (value) => {
    const input = Object.assign(document.createElement("input"), { type: "radio", name, value, required: true, checked: value === chosen });
    return element("label", "", input, label(value));
  };
  return element("div", "", ...values.map(choice));
}

export const picker = (name, title, card) =>
  element(
    "fieldset",
    "picker",
    element("legend", "", title),
    choices(`${name}-rank`, RANKS, (rank) => rank.replace("T", "10"), card?.[0]),
    choices(`${name}-suit`, [..."shdc"], (suit) => SUITS[suit], card?.[1]),
  );

export const picked = (form, name) => form[`${name}-rank`].value + form[`${name}-suit`].value;
