const byId = (id) => document.getElementById(id);
const element = (name, textContent) => Object.assign(document.createElement(name), { textContent });
const HUES = { PER: 205, LOC: 135, ORG: 35, MISC: 290 };
const hue = (label) => HUES[label] ?? [...label].reduce((sum, one) => (sum * 31 + one.codePointAt(0)) % 360, 0);
let latest = 0;

function marked(span) {
  const node = element(span.label ? "mark" : "span", "");
  node.dataset.hint = span.label ? span.normalized : span.text;
  node.tabIndex = 0;
  if (span.label) {
    node.dataset.type = span.label;
    node.style.setProperty("--hue", hue(span.label));
  }
  node.classList.toggle("repaired", !span.label || span.normalized !== span.text.replace(/\s+/g, " "));
  return node;
}

function show({ text, entities, repairs = [] }) {
  const letters = [...text]; // Offsets count code points.
  const nodes = [];
  let place = 0;
  const outside = repairs.filter((one) => !entities.some(({ start, end }) => start < one.end && one.start < end));
  for (const span of [...entities, ...outside].sort((one, other) => one.start - other.start)) {
    const node = marked(span);
    node.textContent = letters.slice(span.start, span.end).join("");
    nodes.push(letters.slice(place, span.start).join(""), node);
    place = span.end;
  }
  byId("result").replaceChildren(...nodes, letters.slice(place).join(""));
  const rows = entities.map((one) => {
    const row = element("tr", "");
    const cells = [one.text, one.normalized, one.label, `${Math.round(100 * one.confidence)}%`];
    row.append(...cells.map((cell) => element("td", cell)));
    row.lastChild.className = "number";
    return row;
  });
  byId("names").tBodies[0].replaceChildren(...rows);
  byId("names").hidden = !rows.length;
  byId("status").textContent = `Names: ${entities.length}. Repairs: ${repairs.length}.`;
}

async function ask(path, body, type) {
  const number = ++latest;
  byId("status").textContent = "Working…";
  byId("problem").textContent = "";
  try {
    const response = await fetch(path, { method: "POST", body, headers: { "Content-Type": type } });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.detail);
    if (number === latest) show(answer[0]);
  } catch (error) {
    if (number !== latest) return;
    byId("status").textContent = "";
    byId("problem").textContent = error.message;
  }
}

const askScan = (file) => file && ask("scan", file, "application/octet-stream");
document.forms[0].addEventListener("submit", (event) => {
  event.preventDefault();
  ask("tag", JSON.stringify({ texts: [byId("text").value] }), "application/json");
});
byId("scan").addEventListener("change", (event) => askScan(event.target.files[0]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  askScan(event.dataTransfer.files[0]);
});
