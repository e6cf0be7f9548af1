// The one dialog: type, choose among what that finds, and say how many mentions are meant.

/** `find` gives the rows for what was typed. The result is the chosen row with its scope, or null. */
function pick({ question, find, text = "", placeholder = "", scope }) {
  const [dialog, form, input] = [$("picker"), $("picker").firstElementChild, $("answer")];
  let [rows, at, chosen, finding] = [[], 0, null, null];

  async function choose(place) {
    await finding;
    chosen = rows[place ?? at];
    if (chosen) dialog.close();
  }

  function list() {
    $("choices").replaceChildren(...rows.map((row, place) => Object.assign(listRow(row, place === at, () => choose(place)), { tabIndex: -1 })));
    $("choices").children[at]?.scrollIntoView({ block: "nearest" });
  }

  async function search() {
    const typed = input.value;
    const found = await Promise.resolve(find(typed.trim())).catch(() => []);
    if (typed !== input.value) return;
    [rows, at] = [found, 0];
    list();
  }

  $("question").textContent = question;
  Object.assign(input, { value: text, placeholder, oninput: () => (finding = search()) });
  form.reach.value = scope;
  form.onsubmit = () => (choose(), false);
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    at = (at + step + rows.length) % rows.length;
    list();
  };
  list();
  dialog.showModal();
  input.select();
  finding = search();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(chosen && { ...chosen.value, scope: form.reach.value });
  });
}
