const marks = [...document.querySelectorAll("mark")];
const slider = document.getElementById("confidence");
const ticks = new Map();

for (const [type, group] of Map.groupBy(marks, (mark) => mark.dataset.type)) {
  const label = document.createElement("label");
  const tick = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
  label.style.cssText = group[0].style.cssText;
  label.append(tick, ` ${type} (${group.length})`);
  document.getElementById("types").append(label);
  ticks.set(type, tick);
}

function filter() {
  for (const element of document.querySelectorAll("[data-entity]")) {
    const { type, confidence } = element.dataset;
    element.classList.toggle("hidden", !ticks.get(type).checked || 100 * confidence < slider.valueAsNumber);
  }
  const shown = marks.filter((mark) => !mark.classList.contains("hidden")).length;
  document.getElementById("least").textContent = `${slider.value}%`;
  document.getElementById("shown").textContent = `${shown} of ${marks.length} shown`;
}

function point(event) {
  const { entity } = event.target.dataset;
  for (const element of entity ? document.querySelectorAll(`[data-entity="${entity}"]`) : []) {
    element.classList.toggle("pointed", event.type === "mouseover");
  }
}

document.addEventListener("input", filter);
document.addEventListener("mouseover", point);
document.addEventListener("mouseout", point);
filter();
