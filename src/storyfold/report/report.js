// Filters the report's list of stories. Without it, the list is simply whole.
const form = document.getElementById("filter");
const folded = (text) => text.normalize("NFKC").toLowerCase();
const stories = [...document.querySelectorAll(".story")];
let texts;
form.hidden = false;
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  texts ??= stories.map((story) => folded(story.textContent));
  const words = folded(form.elements.words.value).split(/\s+/);
  const size = Number(form.elements.size.value);
  stories.forEach((story, at) => {
    story.hidden = Number(story.dataset.size) < size || !words.every((word) => texts[at].includes(word));
  });
  const shown = stories.filter((story) => !story.hidden).length;
  form.querySelector("output").value = `${shown} / ${stories.length}`;
});
