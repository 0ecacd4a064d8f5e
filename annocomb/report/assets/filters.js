for (const list of document.querySelectorAll(".passages")) {
  const form = list.querySelector("form");
  const passages = [...list.querySelectorAll("article")];
  const more = list.querySelector("button");
  const pageSize = 5;
  let limit = pageSize;

  const matches = (passage) =>
    [...form.querySelectorAll("select")].every(
      (select) => !select.value || JSON.parse(passage.dataset[select.name]).includes(select.value),
    ) && passage.dataset.text.toLowerCase().includes(form.elements.words.value.toLowerCase());

  const show = () => {
    const found = passages.filter(matches);
    const shown = new Set(found.slice(0, limit));
    for (const passage of passages) passage.hidden = !shown.has(passage);
    form.querySelector("output").textContent = `${found.length} of ${passages.length} passages`;
    more.hidden = found.length <= limit;
  };

  form.addEventListener("input", () => { limit = pageSize; show(); });
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => { limit += 2 * pageSize; show(); });
  form.hidden = false;
  show();
}
