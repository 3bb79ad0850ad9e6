// Reads the report's data and searches it. Nothing here touches the page.
"use strict";

const ASCII = /^[\0-\x7f]*$/;
// Accents, Hebrew and Arabic vowel marks, and characters of no width.
const IGNORED = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]/g;
// A keyboard has only the straight quotes. Small sigma has a second form at the end of a word.
const PLAIN_FORMS = { "‘": "'", "’": "'", "“": '"', "”": '"', "ς": "σ", "ß": "ss", "ı": "i" };
const OTHER_FORMS = new RegExp(`[${Object.keys(PLAIN_FORMS).join("")}]`, "g");

/** The spelling in which texts are compared. */
function folded(text) {
  if (ASCII.test(text)) {
    return text.toLowerCase();
  }
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(IGNORED, "")
    .replace(OTHER_FORMS, (character) => PLAIN_FORMS[character])
    .normalize("NFC"); // or 하 would be found in 한
}

/** Double quotes are dropped: people put them around a name that they look for. */
function wordsOf(query) {
  return [...new Set(folded(query).split(/[\s"]+/))].filter(Boolean);
}

// The fields are those of ArticleEntry and StoryEntry in listing.py, in order.
function readArticle([row, title, outlet, url, time, language, likeness]) {
  return { row, title, outlet, url, time, language, likeness, searched: null };
}

function readStory([id, articles, lead = 0, title, counts, dates, keywords, snippet, spread = []]) {
  return { id, articles: articles.map(readArticle), lead, title, counts, dates, keywords, snippet, spread };
}

function searchedText(article) {
  article.searched ??= folded(`${article.title} ${article.outlet}`);
  return article.searched;
}

/** Folds every headline ahead of the first search, in turns short enough not to hold up the page. */
function prepareSearch(stories, start = 0) {
  const deadline = performance.now() + 20;
  let place = start;
  while (place < stories.length && performance.now() < deadline) {
    stories[place].articles.forEach(searchedText);
    place += 1;
  }
  if (place < stories.length) {
    setTimeout(() => prepareSearch(stories, place));
  }
}

/** Each story that has articles with all the words, as { story, articles }. An id finds its story. */
function search(stories, words) {
  const hasAllWords = (article) => {
    const text = searchedText(article);
    return words.every((word) => text.includes(word));
  };
  const query = words.join(" ");
  const results = [];
  for (const story of stories) {
    const isWhole = query === "" || query === story.id;
    const articles = isWhole ? story.articles : story.articles.filter(hasAllWords);
    if (articles.length > 0) {
      results.push({ story, articles });
    }
  }
  // A story about the words comes before a larger one that mentions them once.
  return query === "" ? results : results.sort((one, two) => two.articles.length - one.articles.length);
}

/** Cuts a text into pieces, as { text, isMatch }, by where the words are in it. */
function piecesOf(text, words) {
  // Folding changes lengths, so each folded character remembers which letter it came from.
  const letters = text.match(/\P{M}\p{M}*|\p{M}+/gu) ?? [];
  const foldedLetters = letters.map(folded);
  const origins = foldedLetters.flatMap((letter, place) => Array(letter.length).fill(place));
  const foldedText = foldedLetters.join("");

  const matched = letters.map(() => false);
  for (const word of words) {
    for (let at = foldedText.indexOf(word); at >= 0; at = foldedText.indexOf(word, at + word.length)) {
      matched.fill(true, origins[at], origins[at + word.length - 1] + 1);
    }
  }

  const pieces = [];
  letters.forEach((letter, place) => {
    if (pieces.at(-1)?.isMatch === matched[place]) {
      pieces.at(-1).text += letter;
    } else {
      pieces.push({ text: letter, isMatch: matched[place] });
    }
  });
  return pieces;
}
