// Rules by pointing. The crawled page runs no script: this one looks into its frame from outside.

import { fetchPage, swap } from "./console.js";

const stage = document.getElementById("stage");
const frame = stage.querySelector("iframe");
const rules = () => document.getElementById("rules");
const elements = () => [...frame.contentDocument.querySelectorAll("[data-element]")];
let pointed;

function fit() {
  frame.style.height = `${frame.contentDocument.body?.offsetHeight ?? 0}px`;
}

function showMarks() {
  for (const [kind, numbers] of Object.entries(JSON.parse(rules().dataset.marks))) {
    const marked = new Set(numbers);
    for (const element of elements()) element.classList.toggle(kind, marked.has(Number(element.dataset.element)));
  }
}

function scrollTo(element) {
  if (!element) return;
  const top = element.getBoundingClientRect().top;
  if (top < stage.scrollTop || top > stage.scrollTop + stage.clientHeight - 40) stage.scrollTop = top - 60;
}

function point(element) {
  pointed?.classList.remove("pointed");
  pointed = element?.closest("[data-element]");
  pointed?.classList.add("pointed");
}

function pointAt(event) {
  const box = frame.getBoundingClientRect();
  point(frame.contentDocument.elementFromPoint(event.clientX - box.left, event.clientY - box.top));
}

function pick() {
  if (!pointed || stage.ariaBusy) return;
  rules().elements.element.value = pointed.dataset.element;
  rules().requestSubmit(document.getElementById("pick"));
}

function step(event) {
  const move = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
  if (event.key === "Enter") pick();
  if (!move) return;
  event.preventDefault();
  const hasWords = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  const stops = elements().filter((element) => element === pointed || hasWords(element));
  const place = pointed ? stops.indexOf(pointed) + move : Math.min(move, 0);
  point(stops.at(place % stops.length));
  scrollTo(pointed);
  document.getElementById("spoken").textContent = pointed?.textContent.slice(0, 200);
}

// Changes on this page are sent in the background, so that the frame keeps its place.
async function change(event) {
  if (event.target !== rules() || /^(save|discard|show|follow|unfollow)/.test(event.submitter.value)) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(rules(), event.submitter));
  stage.ariaBusy = "true";
  try {
    const [reply, page] = await fetchPage(rules().getAttribute("action"), { method: "POST", body });
    if (!page.getElementById("rules")) return location.reload();
    if (new URL(reply.url).pathname !== location.pathname) return location.assign(reply.url); // its filter was undone
    for (const id of ["notices", "filters", "preview", "rules"]) swap(document.getElementById(id), page.getElementById(id));
    showMarks();
  } finally {
    stage.ariaBusy = null;
  }
}

// What is typed is noted at once, so that it outlasts a reload or a restart.
function keepTyped(event) {
  if (!["name", "count", "identity"].includes(event.target.name)) return;
  fetch(rules().getAttribute("action"), { method: "POST", body: new URLSearchParams(new FormData(rules())), redirect: "manual" });
}

function begin() {
  fit();
  showMarks();
  scrollTo(frame.contentDocument.querySelector(".row, .key") ?? frame.contentDocument.querySelector("h1"));
}

frame.addEventListener("load", begin);
begin();
addEventListener("resize", fit);
document.addEventListener("submit", change);
document.addEventListener("change", keepTyped);
stage.addEventListener("keydown", step);
stage.addEventListener("mousemove", pointAt);
stage.addEventListener("mouseleave", () => point(null));
stage.addEventListener("click", (event) => {
  pointAt(event);
  pick();
});
