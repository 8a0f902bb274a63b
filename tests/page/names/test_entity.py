"""Which words of a text mention an entity."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gossamer.page.folding import FoldedText
from gossamer.page.names.entity import Entity

RMS = "Richard Stallman"


def found(names, text):
    name, *aliases = names.split("|")
    folded = FoldedText(text)
    return [folded.cased[start:end] for start, end, _ in Entity(name, aliases).find(folded)]


@pytest.mark.parametrize(
    ("name", "text", "mentions"),
    [
        (RMS, "by Richard M. Stallman's own account", ["Richard M. Stallman"]),
        (RMS, "Dr. Richard Matthew Stallman spoke", ["Richard Matthew Stallman"]),
        (RMS, 'Richard "RMS" Stallman', ['Richard "RMS" Stallman']),
        (RMS, "see R. M. Stallman, and R.Stallman", ["R. M. Stallman", "R.Stallman"]),
        (RMS, "Stallman, Richard M. (1985); Stallman, R. (1999)", ["Stallman, Richard M", "Stallman, R"]),
        (RMS, "/people/richard-m-stallman.html", ["richard-m-stallman"]),
        (RMS, "We asked Prof. Stallman.", ["Prof. Stallman"]),
        (RMS, "Richard Stallmans Rede und eine Antwort", ["Richard Stallmans"]),
        ("Dr Richard M. Stallman, Jr.", "Richard Stallman", [RMS]),
        ("Stallman, Richard", "Richard M. Stallman", ["Richard M. Stallman"]),
        ("J. R. R. Tolkien", "John Ronald Reuel Tolkien or JRR Tolkien", ["John Ronald Reuel Tolkien", "JRR Tolkien"]),
        ("Guido van Rossum", "G. van Rossum wrote it, and van Rossum left", ["G. van Rossum", "van Rossum"]),
        ("Tim Berners-Lee", "Sir Tim Berners-Lee met Lee. Berners-Lee", ["Tim Berners-Lee", "Berners-Lee"]),
        ("Jürgen Müller", "Juergen Mueller", ["Juergen Mueller"]),
        ("John Kennedy", "John A Kennedy", ["John A Kennedy"]),
        (f"{RMS}|RMS|Saint IGNUcius", "RMS, alias saint ignucius, has an rms value", ["RMS", "saint ignucius"]),
        ("WHO", "who asked the WHO", ["WHO"]),
    ],
)
def test_forms_of_a_name(name, text, mentions):
    assert found(name, text) == mentions


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (RMS, "Stallman spoke"),
        (RMS, "Robert Stallman, also R. Stallman or Dr Stallman"),
        (RMS, "Michael R. Stallman"),
        (RMS, "Richard and Stallman. Richard And Stallman. They met Richard. Stallman left"),
        (RMS, "Stallman, Richard Jones and others"),
        ("George W. Bush", "George H. W. Bush"),
        ("John William", "John Williams and his music"),
        ("John Jones", "John Smith\nMary Jones"),
        ("Alan Cook", "A Cook is wanted"),
        ("Free Software Foundation", "the Free Foundation, F. S. Foundation, FSF"),
        ("New York", "New Haven York"),
    ],
)
def test_lookalikes(name, text):
    assert found(name, text) == []


def test_a_surname_belongs_to_whoever_was_named_last():
    text = "Marie Curie won. Later Curie moved. Pierre Curie died, and Curie was mourned. M. Curie, the Curie Institute"
    assert found("Marie Curie", text) == ["Marie Curie", "Curie", "M. Curie"]


def test_a_surname_may_be_another_given_name():
    assert found("Henry James", "Henry James met James Joyce in town. James left.") == ["Henry James", "James"]
    assert Entity("Henry James").mentions(FoldedText("James Returns to London"), known=True) == 0.5


def test_a_body_has_an_acronym_but_no_surname():
    name = "Free Software Foundation"
    assert found(name, f"The {name} (FSF). The Foundation") == [name, "FSF"]


PIECES = st.lists(st.sampled_from(["Ada", "A", "King", "van", "Dr", "Jr", "ß", "İ", *" .,-_'(\n|東"]), max_size=14)


@given(PIECES.map("".join), PIECES.map("".join))
def test_mentions_lie_in_order_and_behind_the_quick_test(name, text):
    entity, folded = Entity(name), FoldedText(f"{text} {name}")
    edges = [edge for start, end, _ in entity.find(folded) for edge in (start, end)]
    assert edges == sorted(edges)
    assert not edges or any(start in folded.lower for start in entity.starts)
