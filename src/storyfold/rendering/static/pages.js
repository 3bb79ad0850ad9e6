// Every page works without this. It shows times in the browser's zone and tells the server that zone,
// saves a story without a new page, and sends a form only once.
"use strict";

function showLocalTimes() {
  const page = document.documentElement;
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ("zoneChosen" in page.dataset || !zone) return;
  const clock = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  const withoutYear = new Intl.DateTimeFormat(page.lang, clock);
  const withYear = new Intl.DateTimeFormat(page.lang, { ...clock, year: "numeric" });
  for (const element of document.querySelectorAll("time[data-clock]")) {
    const time = new Date(element.dateTime);
    const form = element.dataset.clock;
    if (Number.isNaN(time.getTime())) continue;
    element.title = withYear.format(time);
    if (form !== "title") element.textContent = (form === "year" ? withYear : withoutYear).format(time);
  }
  for (const label of document.querySelectorAll("[data-zone]")) label.textContent = zone;
}

// A chart's days are counted on the server, which cannot otherwise know where they begin.
function tellZone() {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const site = new URL("..", document.currentScript.src).pathname.replace(/(.)\/$/, "$1");
  if (zone) document.cookie = `storyfold_browser_zone=${zone}; path=${site}; max-age=31536000; samesite=lax`;
}

function showCurrentTabs() {
  for (const tab of document.querySelectorAll(":is(.filters, .tabs) [aria-current]")) {
    const row = tab.parentElement;
    row.scrollLeft += Math.max(tab.getBoundingClientRect().right - row.getBoundingClientRect().right + 48, 0);
  }
}

async function keepInPlace(form, button) {
  const fields = new URLSearchParams(new FormData(form));
  fields.set(button.name, button.value);
  fields.set("in_place", "1");
  // `form.action` is the button of that name.
  const sending = fetch(form.getAttribute("action"), { method: "POST", body: fields });
  const answer = await sending.catch(() => null);
  if (answer?.status !== 204) {
    form.classList.remove("keep"); // sent the plain way, it leads to a page that says what is wrong
    form.requestSubmit(button);
    return;
  }
  const isSet = fields.get("undo") === "0";
  form.elements.undo.value = isSet ? "1" : "0";
  button.setAttribute("aria-pressed", isSet);
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu.contains(except)) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.matches(".keep")) {
    event.preventDefault();
    keepInPlace(form, form.querySelector("button"));
  } else if (form.method === "post") {
    if (form.ariaBusy) event.preventDefault(); // the second half of a double click
    form.ariaBusy = "true";
    // The reader may stop the page from loading, and must then be able to try again.
    setTimeout(() => (form.ariaBusy = null), form.matches(".slow") ? 40_000 : 3000);
  }
});

document.addEventListener("click", (event) => {
  closeMenus(event.target);
  // Going back shows the page as it was left, without asking the server.
  const story = event.target.closest(".story article a")?.closest(".story");
  story?.classList.add("opened");
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenus(null);
});

window.addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("form[aria-busy]")) form.ariaBusy = null;
});

showLocalTimes();
tellZone();
showCurrentTabs();
