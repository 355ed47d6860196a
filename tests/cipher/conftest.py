import pytest

PROSE = (
    "When the ferry failed to come, the passengers made camp in the waiting room. A judge shared his sandwiches with "
    "two quiet boys, the woman from the ticket office found a box of playing cards, and by midnight nobody was in any "
    "hurry to leave. They woke to a frozen harbour and a sky as clear as glass. Somebody said that the ice would bear "
    "a horse, but it was the old schoolteacher who first put on her coat, picked up her bag, and walked out towards "
    "the island without once looking back. The others watched from the window until she was very small."
)


@pytest.fixture
def prose():
    return PROSE


@pytest.fixture
def letters():
    """A text's letters alone, small."""
    return lambda text: "".join(filter(str.isalpha, text.lower()))
