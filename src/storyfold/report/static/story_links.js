// A story's link in the timeline, or among the languages, is "#find=ID". Following one puts the id into the filter.

function showLinkedStory() {
  const id = new URLSearchParams(location.hash.slice(1)).get("find");
  if (!id) {
    return;
  }
  const filter = document.getElementById("filter");
  filter.querySelector("[name=words]").value = id;
  filter.querySelector("[name=size]").value = 1;
  filter.dispatchEvent(new Event("input"));

  // "s10" is also in headlines about a telephone, whose stories may come first.
  const list = document.getElementById("list");
  const story = [...list.children].find((item) => item.querySelector(".rank").textContent === id);
  list.focus({ preventScroll: true });
  (story?.previousElementSibling ? story : document.getElementById("stories")).scrollIntoView();
}

document.addEventListener("DOMContentLoaded", showLinkedStory); // after report.js has drawn the list
window.addEventListener("hashchange", showLinkedStory);
// A second click on one link changes no address.
document.addEventListener("click", (event) => {
  if (event.target.closest(".in-order a, .event a")?.hash === location.hash) {
    showLinkedStory();
  }
});
