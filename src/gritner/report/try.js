const STOPPED = "The server does not answer. Start gritner serve again.";
let latest;

/** Each file is asked for in turn, and one that fails does not stop the others. A newer question ends this one. */
async function tag(files) {
  latest?.abort();
  const { signal } = (latest = new AbortController());
  const [sheets, problems] = [[], []];
  $("desk").hidden = true;
  $("problem").textContent = "";
  history.replaceState(null, "", "#");
  for (const [number, file] of files.entries()) {
    $("status").textContent = `Reading ${file.name || "the text"} (${number + 1} of ${files.length})…`;
    try {
      const own = await request(`view?${new URLSearchParams({ name: file.name })}`, { method: "POST", body: file, signal }, STOPPED);
      sheets.push(...own.map((sheet) => ({ ...sheet, picture: sheet.picture && `${number}-${sheet.picture}` })));
    } catch (error) {
      problems.push(file.name ? `${file.name}: ${error.message}` : error.message);
    }
    if (signal.aborted) return;
    $("problem").textContent = problems.join("\n");
    $("desk").hidden = !sheets.length;
    if (sheets.length) browse(sheets);
  }
  $("status").textContent = files.length > 1 ? `Read ${files.length - problems.length} of ${files.length} files.` : "";
}

$("desk").hidden = true;
$("ask").onsubmit = () => (tag([new File([$("text").value], "")]), false);
$("files").onchange = ({ target }) => {
  tag([...target.files]);
  target.value = ""; // Or its name would stand above the results of the next question.
};
ondragover = (event) => event.preventDefault();
ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  tag([...event.dataTransfer.files]);
};
