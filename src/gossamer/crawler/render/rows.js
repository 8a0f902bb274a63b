// Long lists often hold only the rows in view. Those that they drop are kept here, and put back into the rendering.

const FEWEST_ROWS = 4; // fewer that went away were a spinner or a notice
const lists = new Map(); // from each parent to its rows by their content, in the order in which they were first seen

const contentOf = (row) => row.textContent.trim() || (row.querySelector("img")?.getAttribute("src") ?? "");

function rememberRows(elements) {
  for (const parent of elements) {
    if (parent.childElementCount < FEWEST_ROWS || parent === document.head) continue;
    if (!lists.has(parent)) lists.set(parent, new Map());
    const rows = lists.get(parent);
    for (const row of parent.children) {
      const content = contentOf(row);
      // A row that is placed by its own style may be filled with another item later.
      const isReusable = row.style?.transform || row.style?.top;
      if (content && !rows.has(content) && !row.matches("script, style")) {
        rows.set(content, isReusable ? inert.importNode(row, true) : row);
      }
    }
  }
}

// All the rows that a parent has had, or null if it has dropped none.
function allRows(parent) {
  const seen = [...(lists.get(parent) ?? [])];
  const isGone = ([content, row]) => !row.isConnected && contentOf(row) === content;
  if (seen.filter(isGone).length < FEWEST_ROWS) return null;
  const present = new Map([...parent.children].map((row) => [contentOf(row), row]));
  const rows = seen.flatMap((entry) => present.get(entry[0]) ?? (isGone(entry) ? entry[1] : []));
  const all = [...new Set([...rows, ...parent.children])];
  return all.length - parent.childElementCount < FEWEST_ROWS ? null : all;
}

function countLostRows() {
  const lost = (parent) => (allRows(parent)?.length ?? parent.childElementCount) - parent.childElementCount;
  return [...lists.keys()].reduce((sum, parent) => sum + (parent.isConnected ? lost(parent) : 0), 0);
}
