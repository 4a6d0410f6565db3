// Text from users and models only ever goes into the page through textContent.
const byId = (id) => document.getElementById(id);
const transcripts = JSON.parse(byId("transcript-data").textContent);
const filters = document.querySelector(".filters");
const list = byId("transcript-list");
const PAGE = 25;
const FILTERED = "#transcripts?";
const NAMES = ["study", "agent", "label"];
let matching = [];
let applied = null;

function add(parent, tag, text, className) {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

function showMessages(parent, views) {
  for (const [seat, lines] of Object.entries(views)) {
    let holder = parent;
    if (seat !== "subject") {
      holder = add(parent, "details", "", "part");
      add(holder, "summary", `As the ${seat} saw it`);
    }
    for (const [role, speaker, pieces, reading] of lines) {
      const message = add(holder, "div", "", `message ${role}`);
      add(message, "small", speaker, "speaker");
      const text = add(message, "div", "");
      pieces.forEach((piece, place) => add(text, place % 2 ? "mark" : "span", piece));
      if (reading) add(message, "small", reading, reading.startsWith("unreadable") ? "bad" : "");
    }
  }
}

function showTranscript(transcript) {
  const { study, label, task, repeat } = transcript;
  const details = add(list, "details", "", "transcript");
  const summary = add(details, "summary", `${study} · ${label} · task ${task}, repeat ${repeat}`);
  for (const fault of ["invalid", "truncated"]) {
    if (transcript[fault]) add(summary, "span", ` · ${transcript[fault]} ${fault}`, "bad");
  }
  if (transcript.failed) add(summary, "span", " · failed", "bad");
  if (transcript.unreadable && !transcript.invalid) add(summary, "span", " · asked again", "faint");
  details.addEventListener("toggle", () => showMessages(details, transcript.views), { once: true });
}

function showMore(count) {
  matching.slice(list.children.length, list.children.length + count).forEach(showTranscript);
  byId("transcript-more").hidden = list.children.length >= matching.length;
}

// The address holds the filters, so that links, Back and the list always agree.
function followAddress() {
  const query = location.hash.startsWith(FILTERED) ? location.hash.slice(FILTERED.length) : "";
  const wanted = new URLSearchParams(query);
  for (const select of filters.elements) {
    const value = wanted.get(select.name) ?? "";
    if (![...select.options].some((option) => option.value === value)) {
      add(select, "option", value).value = value;
    }
    select.value = value;
  }
  if (query === applied) return;
  applied = query;
  matching = transcripts.filter(
    (transcript) =>
      NAMES.every((name) => !wanted.get(name) || wanted.get(name) === transcript[name]) &&
      (!wanted.get("fault") || transcript[wanted.get("fault")]),
  );
  list.replaceChildren();
  showMore(PAGE);
  byId("transcript-count").textContent = `${matching.length} of ${transcripts.length} transcripts`;
}

function arrive() {
  followAddress();
  if (!location.hash.startsWith(FILTERED)) return;
  byId("transcripts").scrollIntoView();
  byId("transcripts").querySelector("h2").focus({ preventScroll: true });
}

const swept = transcripts.filter(({ agent, label }) => agent !== label);
byId("filter-label").parentElement.hidden = !swept.length;
for (const name of NAMES) {
  for (const value of new Set((name === "label" ? swept : transcripts).map((own) => own[name]))) {
    add(byId(`filter-${name}`), "option", value).value = value;
  }
}
filters.addEventListener("change", () => {
  history.replaceState(null, "", FILTERED + new URLSearchParams(new FormData(filters)));
  followAddress();
});
byId("transcript-more").addEventListener("click", () => showMore(4 * PAGE));
addEventListener("hashchange", arrive);
addEventListener("pageshow", followAddress);
// A link to where the address already points changes nothing, and would not scroll.
for (const link of document.querySelectorAll(`a[href^="${FILTERED}"]`)) {
  link.addEventListener("click", () => link.hash === location.hash && arrive());
}
arrive();
