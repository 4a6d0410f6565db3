// Text from users and models only ever goes into the page through textContent.
const byId = (id) => document.getElementById(id);
const transcripts = JSON.parse(byId("transcript-data").textContent);
const PAGE = 25;
const HEADINGS = { system: "system prompt", reasoning: "reasoning, not read", tools: "tool calls" };
let limit = PAGE;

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
    for (const [role, text, reading] of lines) {
      const message = add(holder, "div", "", `message ${role}`);
      if (HEADINGS[role]) add(message, "small", HEADINGS[role]);
      add(message, "div", text);
      if (reading) add(message, "small", reading, reading.startsWith("unreadable") ? "bad" : "");
    }
  }
}

function showTranscript(each) {
  const details = add(byId("transcript-list"), "details", "", "transcript");
  const title = `${each.study} · ${each.agent} · task ${each.task}, repeat ${each.repeat}`;
  const summary = add(details, "summary", title);
  for (const problem of ["invalid", "truncated"]) {
    if (each[problem]) add(summary, "span", ` · ${each[problem]} ${problem}`, "bad");
  }
  if (each.unreadable && !each.invalid) add(summary, "span", " · asked again", "faint");
  details.addEventListener("toggle", () => showMessages(details, each.views), { once: true });
}

function render() {
  const matching = transcripts.filter(
    (each) =>
      ["study", "agent"].every((key) => ["", each[key]].includes(byId(`filter-${key}`).value)) &&
      (!byId("filter-invalid").checked || each.invalid || each.truncated),
  );
  byId("transcript-list").replaceChildren();
  matching.slice(0, limit).forEach(showTranscript);
  byId("transcript-count").textContent = `${matching.length} of ${transcripts.length} transcripts`;
  byId("transcript-more").hidden = matching.length <= limit;
}

for (const key of ["study", "agent"]) {
  for (const name of new Set(transcripts.map((each) => each[key]))) {
    add(byId(`filter-${key}`), "option", name).value = name;
  }
}
document.querySelector(".filters").addEventListener("change", () => {
  limit = PAGE;
  render();
});
byId("transcript-more").addEventListener("click", () => {
  limit += 4 * PAGE;
  render();
});
render();
