// Draws stories and articles as templates/stories.html does. The data only ever becomes text nodes.
// `view` is { words, say }: the words to mark, and the function that gives a phrase by its key.

const ARTICLES_PER_PAGE = 20;
const MATCHES_AT_FIRST = 3; // of each story, so that a page of results can be skimmed

function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

function writeMarked(element, text, words) {
  if (words.length === 0) {
    element.textContent = text;
    return;
  }
  for (const piece of piecesOf(text, words)) {
    const parent = piece.isMatch ? element.appendChild(document.createElement("mark")) : element;
    parent.append(piece.text);
  }
}

/** Shows items in a list, a page at a time, so that the document stays small however many there are. */
function showPages({ list, pager, items, perPage, draw, say }) {
  const previous = pager.querySelector(".previous");
  const next = pager.querySelector(".next");

  function show(start) {
    const end = Math.min(start + perPage, items.length);
    list.replaceChildren(...items.slice(start, end).map(draw));
    const range = { first: start + 1, last: end, total: items.length };
    pager.querySelector(".range").textContent = say("report_range", range);
    previous.disabled = start === 0;
    next.disabled = end === items.length;
    // Assigned, not added, since one pager serves one search after another.
    previous.onclick = () => turnTo(start - perPage);
    next.onclick = () => turnTo(end);
  }

  function turnTo(start) {
    show(start);
    readFromTheTop(list);
  }

  pager.hidden = items.length <= perPage;
  show(0);
}

function readFromTheTop(list) {
  list.focus({ preventScroll: true });
  if (list.getBoundingClientRect().top < 0) {
    list.scrollIntoView();
  }
}

function drawHeadline(article, title, view) {
  const headline = document.createElement(article.url ? "a" : "span");
  if (article.url) {
    headline.href = article.url;
    headline.rel = "nofollow noreferrer";
  }
  headline.lang = article.language;
  headline.dir = "auto";
  writeMarked(headline, title, view.words);
  return headline;
}

function drawSource(article, view) {
  const source = fromTemplate("source-template");
  writeMarked(source.querySelector("b"), article.outlet, view.words);
  source.querySelector(".time").textContent = article.time;
  // A row's number has no commas, so that it can be given to `storyfold explain`.
  source.querySelector(".row").textContent = view.say("row", { n: String(article.row) });
  source.querySelector(".likeness").textContent = article.likeness;
  return source;
}

function drawArticle(article, view) {
  const item = document.createElement("li");
  item.classList.toggle("copy", article.likeness !== "");
  item.append(drawHeadline(article, article.title, view), drawSource(article, view));
  return item;
}

function drawPlot(plot, counts) {
  if (counts.length === 0) {
    plot.remove();
    return;
  }
  const top = Math.max(...counts);
  const bars = counts.map((count, place) => (count ? `M${4 * place} 16v-${2 + (14 * count) / top}h3V16z` : ""));
  plot.querySelector("path:not(.floor)").setAttribute("d", bars.join(""));
}

function drawStory({ story, articles }, view) {
  const item = fromTemplate("story-template");
  const lead = story.articles[story.lead];
  item.querySelector(".rank").textContent = story.id;
  item.querySelector("h3").append(drawHeadline(lead, story.title || lead.title, view));
  item.querySelector(".snippet").textContent = story.snippet;
  item.querySelector(".snippet").lang = lead.language;

  const details = item.querySelector("details");
  if (story.articles.length === 1) {
    details.replaceWith(drawSource(lead, view));
    return item;
  }
  drawPlot(details.querySelector("svg"), story.spread);
  for (const field of ["counts", "dates", "keywords"]) {
    details.querySelector(`.${field}`).textContent = story[field];
  }
  if (view.words.length > 0) {
    showMatches(details, story, articles, view);
  } else {
    // On the click, since "toggle" comes only after the empty list has been shown.
    const fill = () => showArticles(details, articles, view);
    details.querySelector("summary").addEventListener("click", fill, { once: true });
  }
  return item;
}

function showArticles(details, articles, view) {
  showPages({
    list: details.querySelector(".articles"),
    pager: details.querySelector(".pager"),
    items: articles,
    perPage: ARTICLES_PER_PAGE,
    draw: (article) => drawArticle(article, view),
    say: view.say,
  });
}

/** Opens a story on its first matches, with buttons for the rest of them and for the whole story. */
function showMatches(details, story, matches, view) {
  const allMatches = details.querySelector(".all-matches");
  const wholeStory = details.querySelector(".whole-story");

  function widenTo(articles) {
    showArticles(details, articles, view);
    allMatches.hidden = true;
    wholeStory.hidden = articles.length === story.articles.length;
    readFromTheTop(details.querySelector(".articles"));
  }

  details.open = true;
  details.querySelector(".matching").textContent = view.say("report_matching", { n: matches.length });
  showArticles(details, matches.slice(0, MATCHES_AT_FIRST), view);

  allMatches.hidden = matches.length <= MATCHES_AT_FIRST;
  allMatches.textContent = view.say("report_all_matches", { n: matches.length });
  allMatches.addEventListener("click", () => widenTo(matches));

  wholeStory.hidden = matches.length === story.articles.length;
  wholeStory.textContent = view.say("report_whole_story", { n: story.articles.length });
  wholeStory.addEventListener("click", () => widenTo(story.articles));
}
