"use strict";
// What every page shares. All that is chosen lives in the address's fragment, so a link shows the same view.
// The script that follows this one defines `show`.

const given = JSON.parse(document.getElementById("data").textContent);

// Children that are strings become text nodes: no data is ever parsed as HTML.
function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

const chosen = () => new URLSearchParams(location.hash.slice(1));
const quiet = (text) => el("div", { className: "quiet" }, text);
const badge = (tone, text) => el("span", { className: `badge ${tone}` }, text);
const notice = (tone, text) => el("p", { className: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" }, text);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function link(changes) {
  const next = chosen();
  for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
  return `#${next}`;
}

function choose(changes) {
  history.replaceState(null, "", link(changes));
  show();
}

function table(className, headings, rows) {
  return el("table", { className },
    el("thead", {}, el("tr", {}, headings.map((text) => el("th", { scope: "col" }, text)))), el("tbody", {}, rows));
}
