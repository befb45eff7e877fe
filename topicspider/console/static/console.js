// Small comforts on every screen: live parts, late parts, single-key commands and ticking many boxes.

const PAUSE_MS = 1500;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

export async function fetchPage(url, options = {}) {
  const reply = await fetch(url, { headers: { "X-Live": "1" }, ...options });
  if (reply.status === 401) location.reload();
  return [reply, new DOMParser().parseFromString(await reply.text(), "text/html")];
}

async function load(part) {
  const [reply, page] = await fetchPage(part.dataset.load);
  part.replaceChildren(...(reply.ok ? page.body : (page.querySelector(".empty p") ?? page.body)).childNodes);
  part.dataset.loaded = "";
  loadVisible(part);
}

function loadVisible(root) {
  for (const part of all("[data-load]:not([data-loaded])", root)) {
    if (!part.closest("details:not([open])")) load(part).catch(() => showOffline(true));
  }
}

function showOffline(isOffline) {
  document.getElementById("offline").hidden = !isOffline;
}

async function refreshLiveParts() {
  const [reply, page] = await fetchPage(location.href);
  if (!reply.ok) return all("[data-live]").forEach((part) => delete part.dataset.live);
  for (const part of all("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh) delete part.dataset.live;
    else if (!part.querySelector("input:checked, :active, [aria-busy]") && !fresh.isEqualNode(part)) swap(part, fresh);
  }
  await Promise.all(all("[data-repeats]").map(load));
}

// The keyboard's focus stays at the same place.
export function swap(part, fresh) {
  const focusable = "a, button, input, select";
  const place = all(focusable, part).indexOf(document.activeElement);
  part.replaceWith(fresh);
  all(focusable, fresh)[place]?.focus({ preventScroll: true });
}

// A large crawl is asked less often, so that watching never slows it.
async function keepLive() {
  for (let spent = 0; document.querySelector("[data-live]"); ) {
    await pause(PAUSE_MS + 5 * spent);
    if (document.hidden) continue;
    const began = performance.now();
    await refreshLiveParts().then(() => showOffline(false), () => showOffline(true));
    spent = performance.now() - began;
  }
}

function pressShortcut(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = all("[aria-keyshortcuts]").find((one) => one.getAttribute("aria-keyshortcuts") === event.key.toLowerCase());
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.select();
  else target.click();
}

let lastTicked;
function tickMany(event) {
  const box = event.target;
  if (!box.matches("input[type=checkbox]") || !box.form) return;
  const boxes = all("input[type=checkbox]", box.form).filter((one) => one.name === (box.dataset.all ?? box.name));
  const ends = [boxes.indexOf(lastTicked), boxes.indexOf(box)].sort((a, b) => a - b);
  const between = event.shiftKey && ends[0] >= 0 ? boxes.slice(ends[0], ends[1] + 1) : [];
  for (const other of box.dataset.all ? boxes : between) other.checked = box.checked;
  lastTicked = box;
}

function sendOnce(event) {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  const isSent = all("[aria-busy]").some((button) => button.form === form);
  if (isSent || (form.dataset.confirm && !confirm(form.dataset.confirm))) event.preventDefault();
  else event.submitter?.setAttribute("aria-busy", "true");
}

// Arrow keys change a closed list at every step, so there the choice waits for Enter.
let isStepping = false;
function submitChoice(event) {
  if (!event.target.matches("[data-submit]")) return;
  const isChosen = event.type === "change" ? !isStepping : isStepping && event.key === "Enter";
  isStepping = event.type === "change" ? isStepping : /^Arrow/.test(event.key) && !event.altKey;
  if (isChosen) event.target.form.requestSubmit();
}

function openDot(event) {
  if (event.target.matches("circle[data-id]")) location.assign(`${location.pathname}/${event.target.dataset.id}`);
}

const address = new URL(location.href);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
addEventListener("keydown", pressShortcut);
addEventListener("click", tickMany);
addEventListener("click", openDot);
addEventListener("submit", sendOnce);
for (const type of ["keydown", "pointerdown", "change"]) addEventListener(type, submitChoice);
addEventListener("toggle", (event) => loadVisible(event.target), true);
addEventListener("focusin", (event) => event.target.matches("input[readonly]") && event.target.select());
addEventListener("pageshow", () => all("[aria-busy]").forEach((button) => button.removeAttribute("aria-busy")));
loadVisible(document);
keepLive();
