// Each action: its key, and how it asks for what it needs. `ask` gives the rest of the request, or null.

const WORD = /[\p{L}\p{N}\p{M}]+|\S/gu;
const USUAL_TYPES = ["PER", "LOC", "ORG", "MISC"];
const begins = (text, typed) => text.toLowerCase().startsWith(typed.toLowerCase());
const quoted = (text) => `“${text.replace(/\s+/g, " ")}”`;

function askType(question, { types }, scope) {
  const known = [...types, ...USUAL_TYPES.filter((label) => !types.some((one) => one.label === label)).map((label) => ({ label }))];
  const find = (typed) => [
    ...known.filter(({ label }) => begins(label, typed)).map(({ label, hue }) => ({ title: label, label: hue && label, hue, value: { label } })),
    ...(typed && !known.some(({ label }) => label === typed) ? [{ title: typed, note: "A new type", value: { label: typed } }] : []),
  ];
  return pick({ question, find, scope, placeholder: "Type its first letter" });
}

/** A row for a stretch of the sheet. */
function stretchRow(sheet, letters, { start, end }) {
  const part = (first, last) => letters.slice(Math.max(first - sheet.start, 0), last - sheet.start).join("");
  return { title: part(start, end), note: `${part(start - 30, start)}[${part(start, end)}]${part(end, end + 30)}`, value: { start, end, text: part(start, end) } };
}

function matches(sheet, pattern) {
  let [unit, start] = [0, sheet.start];
  return [...sheet.text.matchAll(pattern)].map(({ 0: found, index }) => {
    start += [...sheet.text.slice(unit, (unit = index))].length;
    return { start, end: start + [...found].length };
  });
}

/** The places on the sheet where the typed words stand, the nearest first. The last word is completed. */
function occurrences(sheet, typed, near) {
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])${literally(typed)}${/[\p{L}\p{N}]$/u.test(typed) ? "[\\p{L}\\p{N}\\p{M}]*" : ""}`, "giu");
  const found = typed ? matches(sheet, pattern) : [];
  return found.sort((one, other) => Math.abs(one.start - near) - Math.abs(other.start - near)).slice(0, 30);
}

/** The extents that differ from the mark's by up to three words, the most alike first. */
function neighbours(sheet, mark) {
  const words = matches(sheet, WORD);
  const [first, last] = [words.findIndex((one) => one.end > mark.start), words.findLastIndex((one) => one.start < mark.end)];
  const steps = [[0, 0], [-1, 0], [0, 1], [1, 0], [0, -1], [-2, 0], [0, 2], [-1, 1], [-3, 0], [0, 3], [2, 0], [0, -2]];
  const extents = steps.map(([left, right]) => ({ start: words[first + left]?.start, end: words[last + right]?.end }));
  return extents.filter(({ start, end }) => start < Math.min(end, mark.end) && mark.start < end && (start !== mark.start || end !== mark.end));
}

async function askExtent({ sheet, mention }, scope) {
  const [mark, letters] = [sheet.marks.find((one) => one.id === mention.id), [...sheet.text]];
  const touching = (typed) => occurrences(sheet, typed, mark.start).filter(({ start, end }) => start < mark.end && mark.start < end);
  const find = (typed) => (typed ? touching(typed) : neighbours(sheet, mark)).map((one) => ({ ...stretchRow(sheet, letters, one), note: "" }));
  const question = `Which words belong to ${quoted(mention.text)}?`;
  const { start, end, ...chosen } = viewer.selection() ?? (await pick({ question, find, scope, placeholder: "Choose, or type the words" })) ?? {};
  return end && { document: sheet.document, start, end, scope: chosen.scope ?? scope };
}

async function askName(screen, scope) {
  const { sheet, mention } = screen;
  const [near, letters] = [(sheet.passage ?? sheet.marks.find((one) => one.id === mention?.id) ?? sheet).start, [...sheet.text]];
  const find = (typed) => occurrences(sheet, typed, near).map((one) => stretchRow(sheet, letters, one));
  const words = viewer.selection() ?? (await pick({ question: "Which name was missed?", find, scope, placeholder: "Type it as it stands on this page" }));
  const type = words && (await askType(`What is ${quoted(words.text)}?`, screen, words.scope ?? scope));
  return type && { ...type, document: sheet.document, start: words.start, end: words.end };
}

function askSpelling({ mention }, scope) {
  const find = (typed) => [...new Set([typed, mention.text.replace(/\s+/g, " "), mention.entry.title])].filter((one) => one).map((title) => ({ title, value: { spelling: title } }));
  return pick({ question: `How should ${quoted(mention.text)} be spelt?`, find, scope, text: mention.spelling });
}

function askEntry({ mention: { entry } }, scope) {
  const find = async (search) => (await call("entries", { search, row: entry.id })).map((row) => ({ ...row, state: "", value: { entry: row.id } }));
  return pick({ question: `${quoted(entry.title)} is the same as`, find, scope, placeholder: "Search the register" });
}

function askIdentifier({ mention: { entry } }, scope) {
  async function find(typed) {
    const records = [...(typed ? [] : entry.candidates), ...(await call("records", { search: typed || entry.title }))];
    const rows = [...Map.groupBy(records, (one) => one.ref).values()].map(([{ ref, name, confidence, latitude, longitude }]) => {
      const facts = [ref, latitude == null ? "" : `${latitude.toFixed(2)}, ${longitude.toFixed(2)}`, confidence && percent(confidence)];
      return { title: name ?? ref, note: facts.filter((one) => one).join(" · "), value: { ref } };
    });
    const own = typed && !records.some(({ ref }) => ref === typed) ? [{ title: typed, note: "Use this as the identifier", value: { ref: typed } }] : [];
    return [...(/\d/.test(typed) ? [...own, ...rows] : [...rows, ...own]), { title: "No identifier", value: { ref: "NIL" } }];
  }
  return pick({ question: `What does ${quoted(entry.title)} refer to?`, find, scope, placeholder: "Search the authority list, or type an identifier" });
}

const ACTIONS = {
  accept: { key: "a", title: "Accept", help: "It is a name, of this type", goesOn: true },
  reject: { key: "r", title: "Reject", help: "It is no name", goesOn: true },
  type: { key: "t", title: "Type", help: "Give it another type", goesOn: true, ask: (screen, scope) => askType(`What is ${quoted(screen.mention.text)}?`, screen, scope) },
  extent: { key: "e", title: "Extent", help: "Change which words it has; you may select them first", ask: askExtent },
  spelling: { key: "s", title: "Spelling", help: "Correct its spelling", ask: askSpelling },
  merge: { key: "m", title: "Merge", help: "Merge it into another entry", scope: "entry", ask: askEntry },
  apart: { key: "p", title: "Keep apart", help: "Make it an entry of its own" },
  identifier: { key: "i", title: "Identifier", help: "Choose its identifier, or none", scope: "entry", ask: askIdentifier },
  add: { key: "n", title: "Add name", help: "Add a name that was missed; you may select it first", ask: askName, needsNoMention: true },
};
