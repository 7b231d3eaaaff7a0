// The supervisor's login. The token lives only in this page, so a reload logs out.
import { $, post } from "./table.js";

let token = "";
export const isLoggedIn = () => Boolean(token);

// What came of the last order. It stays on the page through a logout.
export function tell(outcome, wasDone = false) {
  Object.assign($("outcome"), { textContent: outcome, hidden: !outcome, className: wasDone ? "done" : "" });
}

function show(name) {
  $("login").hidden = isLoggedIn();
  $("desk").hidden = $("logout").hidden = !isLoggedIn();
  $("logout").textContent = `Log out ${name}`;
  document.dispatchEvent(new Event("session"));
}

export async function ask(path, body) {
  try {
    return await post(path, body, token);
  } catch (error) {
    if (error.status === 401) {
      token = "";
      show("");
    }
    throw error;
  }
}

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
for (const touch of ["pointerdown", "keydown"]) {
  addEventListener(touch, () => {
    clearTimeout(idle);
    idle = setTimeout(logOut, IDLE_MS);
  });
}
