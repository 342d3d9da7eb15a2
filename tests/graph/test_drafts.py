"""Two answers make one reply."""

import pytest

from graph.dialogue.values import Draft


@pytest.mark.parametrize(
    ("first", "second", "together"),
    [
        ("A.", "B.", "A.|B."),
        ("A.", "A.|B.", "A.|B."),
        ("A.", "B.|A.", "A.|B."),
        ("A.|B.", "C.|B.|D.", "A.|B.|C.|D."),
        ("A.|Which one?", "B.|Which one?", "A.|Which one?|B.|Which one?"),
    ],
)
def test_a_passage_is_said_once_and_a_question_still_comes_last(first, second, together):
    one, other = (Draft(text=text.replace("|", "\n\n")) for text in (first, second))

    assert one.followed_by(other).text == together.replace("|", "\n\n")
