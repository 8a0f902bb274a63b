"""The account of a corpus."""

from collections import Counter
from dataclasses import dataclass, field

from gossamer.output.wording import counted


@dataclass
class CorpusSummary:
    """What was kept, and what was dropped for each reason. Words include those of comments."""

    pages: int = 0
    words: int = 0
    languages: Counter[str] = field(default_factory=Counter)  # words kept in each
    dropped_pages: Counter[str] = field(default_factory=Counter)
    dropped_words: Counter[str] = field(default_factory=Counter)
    failures: list[tuple[str, str]] = field(default_factory=list)  # pages that could not be read, with the error
    documents: int = 0
    dropped_documents: Counter[str] = field(default_factory=Counter)
    chunks: int = 0
    changes: Counter[str] = field(default_factory=Counter)  # rows added, changed and deleted, under `since`
    remarks: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        shares = [(code, count / self.words) for code, count in self.languages.most_common(5) if count]
        mix = ", ".join(f"{code} {share:.0%}" for code, share in shares if share >= 0.01)
        sources = f"{self.pages:,} of {counted(self.pages + self.dropped_pages.total(), 'page')}"
        if documents := self.documents + self.dropped_documents.total():
            sources += f" and {self.documents:,} of {counted(documents, 'document')}"
        lines = [f"Kept {counted(self.words, 'word')} from {sources}" + (f" ({mix})." if mix else ".")]
        units = {"Pages": self.dropped_pages, "Documents": self.dropped_documents, "Words": self.dropped_words}
        for unit, dropped in units.items():
            if reasons := [f"{count:,} {reason}" for reason, count in (+dropped).most_common()]:
                lines.append(f"{unit} dropped: {', '.join(reasons)}.")
        lines += [f"Cut into {counted(self.chunks, 'chunk')}."] * bool(self.chunks)
        return "\n".join(lines + self.remarks)
