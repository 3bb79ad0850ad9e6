// Joins the filter to the list. Without script, the list is the first stories as they were written.

const STORIES_PER_PAGE = 20;

/** Gives the function that fills in a phrase: say("articles", { n: 3 }). */
function phrasesFrom(words) {
  return (key, values = {}) => {
    const phrase = values.n === 1 ? words[key].one : words[key].many;
    return phrase.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString("en-US"));
  };
}

function countArticles(results) {
  return results.reduce((sum, result) => sum + result.articles.length, 0);
}

/** `tooSmall` is the number of matching articles in stories under the size that was asked for. */
function describe(results, tooSmall, { words, say }) {
  const stories = say("report_story_count", { n: results.length });
  const n = countArticles(results);
  if (words.length === 0) {
    return say("report_all_listed", { stories, articles: say("articles", { n }) });
  }
  const sentences = [];
  if (n > 0) {
    sentences.push(say("report_matches", { n, stories }));
  }
  if (tooSmall > 0) {
    sentences.push(say("report_too_small", { n: tooSmall }));
  }
  return sentences.join(" ") || say("report_no_match");
}

function start() {
  const data = JSON.parse(document.getElementById("data").textContent);
  const stories = data.stories.map(readStory);
  const listed = stories.slice(0, data.listed);
  const say = phrasesFrom(data.words);
  const filter = document.getElementById("filter");

  function update() {
    const words = wordsOf(filter.querySelector("[name=words]").value);
    const leastSize = Number(filter.querySelector("[name=size]").value);
    const view = { words, say };
    const found = search(words.length > 0 ? stories : listed, words);
    const results = found.filter(({ story }) => story.articles.length >= leastSize);
    const tooSmall = countArticles(found) - countArticles(results);
    document.getElementById("found").textContent = describe(results, tooSmall, view);
    showPages({
      list: document.getElementById("list"),
      pager: document.querySelector("#list + .pager"),
      items: results,
      perPage: STORIES_PER_PAGE,
      draw: (result) => drawStory(result, view),
      say,
    });
  }

  // The words are in the address, so that Back and a reload keep them and a story can be linked to.
  const field = filter.querySelector("[name=words]");
  field.value = new URLSearchParams(location.hash.slice(1)).get("find") ?? "";
  filter.addEventListener("input", () => {
    update();
    history.replaceState(null, "", `#${field.value && new URLSearchParams({ find: field.value })}`);
  });
  update();
  prepareSearch(stories);
}

// This runs before the body is read, so the note for readers without script never shows.
document.documentElement.classList.add("scripted");
document.addEventListener("DOMContentLoaded", start);
