// On a narrow screen a table's rows are stacked, and each cell shows its column's name from data-label.
function labelCells() {
  for (const { tHead, tBodies } of document.querySelectorAll("table:has(> thead)")) {
    const names = [...tHead.rows[0].cells].map((cell) => cell.textContent.trim());
    for (const cell of [...tBodies].flatMap((body) => [...body.querySelectorAll(":scope > tr > td")])) {
      const name = !cell.matches(".grow") && names[cell.cellIndex];
      if (name && cell.dataset.label !== name) cell.dataset.label = name;
    }
  }
}

labelCells();
new MutationObserver(labelCells).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-label"] });
