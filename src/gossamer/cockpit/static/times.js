// The server writes times in UTC. This shows each <time> on the browser's own clock, also after a live update.
const DAY = { day: "numeric", month: "short", year: "numeric" };
const FORMATS = {
  day: new Intl.DateTimeFormat("en-GB", DAY),
  moment: new Intl.DateTimeFormat("en-GB", { ...DAY, hour: "2-digit", minute: "2-digit", timeZoneName: "short" }),
};

function showOwnTimes() {
  for (const time of document.querySelectorAll("time[data-as]")) {
    const text = FORMATS[time.dataset.as].format(new Date(time.dateTime));
    if (time.textContent !== text) time.textContent = text;
  }
}

showOwnTimes();
new MutationObserver(showOwnTimes).observe(document.body, { childList: true, characterData: true, subtree: true });
