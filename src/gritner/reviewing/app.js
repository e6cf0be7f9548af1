// The server makes each screen from `query`. Commands run one after another, so quick keys lose nothing.

const STOPPED = "gritner review has stopped, so this was not done. All that came before is saved. Start it again, and open the new address.";
const call = (path, body) => request(path, { method: "POST", body: JSON.stringify(body) }, STOPPED);
const [filters, tools] = [$("filters"), $("tools")];
const [done, undone] = [[], []]; // This tab's actions, each with the query under which it was made.
let query = { view: "names", search: "", type: "", order: "doubt", limit: 100, row: "", mention: "" };
let screen = null;
let scope = null; // Chosen for the next action only.
let [last, isAsking] = [Promise.resolve(), false];

function complain(message) {
  Object.assign($("problem"), { textContent: message ?? "", hidden: !message });
}

const inTurn = (command) => (last = last.then(command).catch((error) => complain(error.message)));

async function show(changes = {}, onward = "") {
  query = { ...query, ...changes };
  const [before, work] = [screen, (one) => JSON.stringify([one?.row, one?.mention, one?.sheet, one?.lines, one?.suggestions])];
  screen = await call("screen", { ...query, onward });
  query = { ...query, row: screen.row?.id ?? "", mention: screen.mention?.id ?? "" };
  complain(screen.problem);
  renderList();
  if (screen.row?.id !== before?.row?.id) $("rows").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  if (screen.row && work(screen) !== work(before)) renderWork(); // Or it would lose its zoom and its selection.
  viewer.highlight(query.view === "names" ? "" : query.search.trim());
  tools.scope.value = scope ?? "mention";
}

const goTo = (changes) => inTurn(() => show({ row: "", mention: "", ...changes }));
const focusOn = (mention) => inTurn(() => show({ mention }));

function renderList() {
  const views = [["names", "Names"], ["pages", "Pages"], ...screen.queues.map((name, at) => [`${at}`, name])];
  if ($("views").children.length !== views.length) {
    $("views").replaceChildren(...views.map(([value, name]) => h("label", {}, h("input", { type: "radio", name: "view", value }), name)));
  }
  if (filters.type.length !== screen.types.length + 1) filters.type.replaceChildren(new Option("All types", ""), ...screen.types.map(({ label }) => new Option(label)));
  for (const key of ["view", "type"]) filters[key].value = query[key];
  filters.type.hidden = filters.order.hidden = query.view !== "names";
  const rows = screen.rows.map((row) => listRow(row, row.id === query.row, () => goTo({ row: row.id })));
  const more = h("button", { type: "button", onclick: () => inTurn(() => show({ limit: query.limit + 200 })) }, "Show more…");
  $("rows").replaceChildren(...rows, ...(screen.total > rows.length ? [more] : []));
  $("shown").textContent = screen.doing ? `${screen.doing}…` : counted(screen.total, { names: "name", pages: "page" }[query.view] ?? "sentence");
  $("progress").value = screen.checked / (screen.mentions || 1);
  $("checked").textContent = `${screen.checked.toLocaleString("en")} of ${counted(screen.mentions, "mention")} checked`;
  $("redo").disabled = !undone.length;
  $("work").hidden = !screen.row;
  $("nothing").hidden = !!screen.row;
  $("nothing").textContent = screen.mentions || query.search ? "Nothing matches this search." : "There are no names yet. Open Pages, select a name in the text, and press N.";
}

function entryDetails({ spellings, note, ref, candidates }) {
  const identifier = note ?? (ref ? "none" : candidates.length && `not sure, ${counted(candidates.length, "candidate")}`);
  const written = spellings.map(([text, count]) => (count > 1 ? `${text} (${count.toLocaleString("en")})` : text)).join(", ");
  return [identifier && h("span", {}, "Identifier: ", h("b", {}, identifier)), h("span", {}, "Written: ", h("b", {}, written))];
}

function suggestionLine({ text, names, kind, score, taken }, suggestion) {
  const proposal = names.length ? names.flatMap((name) => [h("b", {}, name.text), chip(name)]) : [h("b", {}, text), "is no name"];
  const take = h("button", { disabled: taken, onclick: () => inTurn(() => act({ action: "suggestion", suggestion })) }, taken ? "Taken" : "Take ", !taken && h("kbd", {}, "G"));
  return h("p", {}, `Suggested (${kind}, ${percent(score)}): `, proposal, take);
}

function mentionLine({ id, before, text, after, where, state, hue, confidence }) {
  const cells = [h("span", {}, before.replace(/\s+/g, " ")), h("b", {}, text), h("span", {}, after.replace(/\s+/g, " "))];
  const facts = [h("small", {}, confidence == null ? "" : percent(confidence)), h("small", { title: where }, where.split(/[/\\]/).at(-1))];
  return h("div", { className: state, style: `--hue: ${hue}`, ariaCurrent: id === query.mention, onclick: () => focusOn(id) }, cells, facts);
}

function renderWork() {
  const { row, mention, sheet, lines, position, suggestions } = screen;
  const isEntry = query.view === "names";
  $("name").textContent = row.title;
  $("facts").replaceChildren(...(isEntry ? [chip(row)] : []), mention ? `mention ${position[0].toLocaleString("en")} of ${position[1].toLocaleString("en")}` : "");
  $("confirm").replaceChildren(isEntry ? "Accept the entry " : `This ${query.view === "pages" ? "page" : "sentence"} is right `, h("kbd", {}, "Enter"));
  const about = mention ? [!isEntry && h("span", {}, "Entry: ", h("b", {}, mention.entry.title)), ...entryDetails(mention.entry)] : [];
  $("details").replaceChildren(...(suggestions.length ? suggestions.map(suggestionLine) : about.filter((one) => one)));
  $("lines").hidden = !isEntry;
  $("lines").replaceChildren(...lines.map(mentionLine));
  $("lines").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  const counts = { alike: mention?.alike, entry: mention?.entry.count };
  for (const node of document.querySelectorAll("[data-count]")) node.textContent = counts[node.dataset.count]?.toLocaleString("en") ?? "";
  for (const button of $("actions").children) button.disabled = !mention && !ACTIONS[button.name].needsNoMention;
  const onPick = (mark) => (isEntry || lines.some(({ id }) => id === mark.id) || query.view === "pages" ? focusOn(mark.id) : goTo({ view: "names", mention: mark.id }));
  viewer.show([sheet], { focus: sheet.marks.find(({ id }) => id === query.mention), onPick, address: (key) => `picture/${key}` });
}

/** The id of the row so many after the open one. The list grows when its end is reached. */
async function rowAfter(step) {
  const at = () => screen.rows.findIndex(({ id }) => id === query.row);
  if (at() + step >= screen.rows.length && screen.total > screen.rows.length) await show({ limit: query.limit + 100 });
  return screen.rows[at() + step]?.id;
}

async function stepRow(step) {
  const row = await rowAfter(step);
  if (row) await show({ row, mention: "" });
}

async function stepMention(step) {
  const line = screen.lines?.[screen.lines.findIndex(({ id }) => id === query.mention) + step];
  await (line ? show({ mention: line.id }) : stepRow(step));
}

async function act(details, goesOn) {
  const next = goesOn && (await rowAfter(1));
  const { number, summary, mention } = await call("act", { view: query.view, row: query.row, mention: query.mention, ...details });
  done.push({ number, query });
  [undone.length, scope] = [0, null];
  getSelection().removeAllRanges();
  $("status").textContent = `${summary}. Saved.`;
  if (details.action === "confirm") await show({ row: next ?? query.row, mention: "" });
  else await (goesOn ? show({}, next ?? query.row) : show({ mention }));
}

function perform(action, isForAlike) {
  const { ask, goesOn, needsNoMention, scope: usual } = ACTIONS[action];
  isAsking = !!ask; // What is typed before the dialog opens must not be taken for commands.
  inTurn(async () => {
    const chosen = isForAlike ? "alike" : (scope ?? usual ?? "mention");
    const details = (needsNoMention ? screen.sheet : screen.mention) && (ask ? await ask(screen, chosen) : { scope: chosen });
    if (ask) isAsking = false;
    if (details) await act({ action, ...details }, goesOn);
  }).then(() => ask && !$("picker").open && (isAsking = false));
}

const confirmRow = () => inTurn(() => screen.row && act(query.view === "names" ? { action: "accept", scope: "entry" } : { action: "confirm" }, true));
const takeSuggestion = () => inTurn(() => act({ action: "suggestion", suggestion: Math.max(screen.suggestions?.findIndex((one) => !one.taken) ?? 0, 0) }));

/** With none of this tab's actions left, undo takes back the latest in the file. */
function undo(redo = false) {
  const [from, to] = redo ? [undone, done] : [done, undone];
  inTurn(async () => {
    if (redo && !from.length) return;
    const step = from.pop() ?? { number: 0, query };
    const { number, summary } = await call("undo", { number: step.number, redo });
    to.push({ ...step, number });
    $("status").textContent = `${redo ? "Redone" : "Undone"}: ${summary}.`;
    await show({ view: step.query.view, row: step.query.row, mention: step.query.mention });
  });
}

const chooseScope = (chosen) => inTurn(() => (tools.scope.value = scope = chosen));
const nextView = () => inTurn(() => show({ view: ($("views").querySelector(":has(:checked) + * input") ?? filters.view[0]).value, row: "", mention: "" }));
const KEYS = {
  ...Object.fromEntries(Object.entries(ACTIONS).map(([action, { key }]) => [key, (event) => perform(action, event.shiftKey)])),
  ...Object.fromEntries(["mention", "alike", "entry"].map((chosen, at) => [at + 1, () => chooseScope(chosen)])),
  j: () => inTurn(() => stepMention(1)),
  k: () => inTurn(() => stepMention(-1)),
  l: () => inTurn(() => stepRow(1)),
  h: () => inTurn(() => stepRow(-1)),
  u: (event) => undo(event.shiftKey),
  v: nextView,
  g: takeSuggestion,
  enter: confirmRow,
  "/": () => filters.search.select(),
  "?": () => $("help").showModal(),
};
const ARROWS = { arrowdown: "j", arrowup: "k", arrowright: "l", arrowleft: "h" };

onkeydown = (event) => {
  const [key, { target }] = [event.key.toLowerCase(), event];
  if (isAsking || $("help").open || event.altKey) return;
  if (target === filters.search) return void (["escape", "enter", "arrowdown"].includes(key) && (event.preventDefault(), target.blur()));
  if (target.matches("select") || (key === "enter" && target.matches("button")) || (key in ARROWS && target.matches("input"))) return;
  const command = event.ctrlKey || event.metaKey ? key === "z" && KEYS.u : KEYS[ARROWS[key] ?? key];
  if (!command || (event.repeat && !"jklh".includes(ARROWS[key] ?? key))) return;
  event.preventDefault();
  command(event);
};
// After a click, keys are commands again.
onclick = ({ detail }) => detail && document.activeElement.matches("button, [type=radio]") && !$("picker").open && document.activeElement.blur();
onfocus = () => !isAsking && inTurn(show); // Another tab may have decided something.

for (const [name, { key, title, help }] of Object.entries(ACTIONS)) {
  const onclick = (event) => perform(name, event.shiftKey);
  $("actions").append(h("button", { type: "button", name, title: help, onclick }, `${title} `, h("kbd", {}, key.toUpperCase())));
  $("legend").append(h("tr", {}, h("td", {}, h("kbd", {}, key.toUpperCase()), ` ${title}`), h("td", {}, help)));
}
filters.onsubmit = () => false;
filters.oninput = ({ target }) => {
  const { name, value } = target;
  inTurn(() => (name === "view" || value === target.value) && show({ [name]: value, limit: 100, row: "", mention: "" }));
  if (target.matches("select")) target.blur();
};
tools.oninput = ({ target }) => chooseScope(target.value);
$("confirm").onclick = confirmRow;
$("undo").onclick = () => undo();
$("redo").onclick = () => undo(true);
$("keys").onclick = KEYS["?"];

await inTurn(show);
if (screen?.queues.length) await goTo({ view: "0" });
while (screen?.doing) {
  await new Promise((resolve) => setTimeout(resolve, 1000));
  if (!isAsking) await inTurn(show);
}
