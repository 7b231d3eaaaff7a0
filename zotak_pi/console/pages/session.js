// The supervisor's login. The token lives only in this page, so a reload logs out.
import { $, post } from "./table.js";

let token = "";
export const isLoggedIn = () => Boolean(token);

function show(name) {
  $("login").hidden = isLoggedIn();
  $("desk").hidden = $("logout").hidden = !isLoggedIn();
  $("logout").textContent = `Log out ${name}`;
  document.dispatchEvent(new Event("session"));
}

// Gives a function that always asks under the present login, even after that login has ended.
export function askUnderThisLogin() {
  const ownToken = token;
  return async (path, body) => {
    try {
      return await post(path, body, ownToken);
    } catch (error) {
      // A slow refusal of an earlier login must not end a later one.
      if (error.status === 401 && token === ownToken) {
        token = "";
        show("");
      }
      throw error;
    }
  };
}

export const ask = (path, body) => askUnderThisLogin()(path, body);

$("login").onsubmit = async (event) => {
  event.preventDefault();
  try {
    const answer = await post("login", Object.fromEntries(new FormData(event.target)));
    token = answer.token;
    event.target.reset();
    $("login-error").textContent = "";
    show(answer.name);
  } catch (error) {
    $("login-error").textContent = error.message;
  }
};

function logOut() {
  if (isLoggedIn()) post("logout", {}, token);
  token = "";
  show("");
}
$("logout").onclick = logOut;

// The page itself keeps the session busy, so it is the page that notices an absent supervisor.
const IDLE_MS = 5 * 60 * 1000;
let idle;
export function noteActivity() {
  clearTimeout(idle);
  idle = setTimeout(logOut, IDLE_MS);
}
for (const touch of ["pointerdown", "keydown"]) addEventListener(touch, noteActivity);
