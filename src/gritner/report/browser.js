// Searching and paging through sheets that are all in the page. The address holds the state, so Back works.

const MAX_ROWS = 500;
const SCREEN_CHARACTERS = 5000; // Short texts without scans are shown together.
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/\s+/g, " ").toLowerCase();

/** The commonest, but one in capitals only if all are. */
function usual(names) {
  const weight = (own) => own.length + names.length * (own[0] !== own[0].toUpperCase());
  return [...Map.groupBy(names, (name) => name).values()].sort((one, other) => weight(other) - weight(one))[0][0];
}

function screensOf(sheets) {
  const screens = [];
  let room = 0;
  for (const sheet of sheets) {
    const size = sheet.picture ? Infinity : sheet.text.length + 100;
    if (size > room) [screens[screens.length], room] = [[], SCREEN_CHARACTERS];
    sheet.screen = screens.length - 1;
    screens.at(-1).push(sheet);
    room -= size;
  }
  return screens;
}

function browse(sheets) {
  const form = $("filters");
  const screens = screensOf(sheets);
  const pictures = new Map(sheets.filter((sheet) => sheet.webp).map((sheet) => [sheet.picture, sheet.webp]));
  const marks = sheets.flatMap((sheet) => {
    const letters = [...sheet.text];
    sheet.searched = folded(`${sheet.title} ${sheet.text}`);
    return sheet.marks.map((mark) => {
      const written = letters.slice(mark.start - sheet.start, mark.end - sheet.start).join("").replace(/\s+/g, " ");
      const name = mark.meant ?? written;
      return Object.assign(mark, { sheet, name, key: mark.group ?? `${mark.label} ${folded(name)}`, searched: folded(`${written} ${name} ${mark.ref ?? ""}`) });
    });
  });
  const types = Map.groupBy(marks, (mark) => mark.label);

  function go(changes, keepsHistory = true) {
    const state = new URLSearchParams(location.hash.slice(1));
    for (const [key, value] of Object.entries(changes)) {
      state.delete(key);
      for (const one of [value ?? []].flat()) state.append(key, one);
    }
    history[keepsHistory ? "pushState" : "replaceState"](null, "", `#${state}`);
    render();
  }

  const goToMark = (mark) => go({ mark: marks.indexOf(mark), page: mark.sheet.screen });

  function nameRows(shown, search, current) {
    const names = [...Map.groupBy(shown, (mark) => mark.key).values()].filter((own) => own.some((mark) => mark.searched.includes(search)));
    return names.sort((one, other) => other.length - one.length).map((own) => () => {
      const row = { ...own[0], title: usual(own.map((mark) => mark.name)), count: own.length };
      return listRow(row, own[0].key === current?.key, () => goToMark(own[0]));
    });
  }

  function pageRows(isShown, search, page) {
    return sheets.filter((sheet) => sheet.searched.includes(search)).map((sheet) => () => {
      const row = { title: sheet.title, count: sheet.marks.filter(isShown).length };
      return listRow(row, sheet.screen === page, () => go({ page: sheet.screen, mark: null }));
    });
  }

  function showTypes(hidden, isSure) {
    for (const label of $("types").children) {
      label.control.checked = !hidden.includes(label.control.value);
      label.lastChild.data = `${label.control.value} (${types.get(label.control.value).filter(isSure).length.toLocaleString("en")})`;
    }
  }

  function showSteps(noun, at, count, step) {
    $("position").textContent = count ? `${noun} ${at + 1} of ${count.toLocaleString("en")}` : "";
    Object.assign($("previous"), { disabled: at <= 0, onclick: () => step(at - 1) });
    Object.assign($("next"), { disabled: at >= count - 1, onclick: () => step(at + 1) });
  }

  function render() {
    const state = new URLSearchParams(location.hash.slice(1));
    for (const [key, otherwise] of Object.entries({ list: "names", search: "", least: "0" })) form[key].value = state.get(key) ?? otherwise;
    const isSure = (mark) => 100 * (mark.confidence ?? 1) >= form.least.valueAsNumber;
    const hidden = state.getAll("hide");
    const isShown = (mark) => isSure(mark) && !hidden.includes(mark.label);
    const shown = marks.filter(isShown);
    const current = shown.find((mark) => mark === marks[state.get("mark")]);
    const page = current?.sheet.screen ?? (screens[state.get("page")] ? Number(state.get("page")) : 0);
    const search = folded(form.search.value.trim());
    const rows = form.list.value === "names" ? nameRows(shown, search, current) : pageRows(isShown, search, page);
    const hadFocus = $("rows").contains(document.activeElement);

    $("rows").replaceChildren(...rows.slice(0, MAX_ROWS).map((make) => Object.assign(make(), { tabIndex: 0 })));
    if (rows.length > MAX_ROWS) $("rows").append(h("p", {}, `Search to find the other ${(rows.length - MAX_ROWS).toLocaleString("en")}.`));
    if (!rows.length) $("rows").append(h("p", {}, "Nothing was found."));
    if (hadFocus) $("rows").querySelector("[aria-current=true]")?.focus();
    showTypes(hidden, isSure);
    $("percent").textContent = `${form.least.value}%`;
    $("shown").textContent = `${shown.length.toLocaleString("en")} of ${counted(marks.length, "mention")} shown`;
    const alike = shown.filter((mark) => mark.key === current?.key);
    if (current && form.list.value === "names") showSteps(`${current.name}: mention`, alike.indexOf(current), alike.length, (at) => goToMark(alike[at]));
    else showSteps("Page", page, screens.length, (at) => go({ page: at, mark: null }));
    const visible = (screens[page] ?? []).map((sheet) => ({ ...sheet, marks: sheet.marks.filter(isShown) }));
    viewer.show(visible, { focus: current, onPick: goToMark, address: (key) => `data:image/webp;base64,${pictures.get(key)}` });
    viewer.highlight(form.search.value.trim());
  }

  $("types").replaceChildren(
    ...[...types].map(([type, [{ hue }]]) => h("label", { className: "chip", style: `--hue: ${hue}` }, h("input", { type: "checkbox", value: type }), type)),
  );
  form.onsubmit = () => ($("rows").querySelector("button")?.click(), false);
  form.oninput = ({ target }) => {
    const hide = [...$("types").querySelectorAll(":not(:checked)[value]")].map((tick) => tick.value);
    go({ list: form.list.value, search: form.search.value, least: form.least.value, hide }, ["radio", "checkbox"].includes(target.type));
  };
  onpopstate = render;
  render();
}
