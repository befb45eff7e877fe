import random

import pytest

from topicspider.analysis.markdown.merging import merge
from topicspider.analysis.markdown.reading import as_text

PRICE, FIXED, CLOSING = "The ferry cots ten pounds.", "The ferry costs ten pounds.", "It runs all year round."
PAGE = (
    "# Ferry\n\n- one\n- two\n  - inner\n\n> Note\n>\n> More\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n```\nx\n\ny\n```"
)


@pytest.mark.parametrize(
    ("now", "on_page", "merged"),
    [
        ([PRICE, CLOSING, "New."], [], [FIXED, CLOSING, "New."]),
        (["The ferry cots nine pounds.", CLOSING], [], [FIXED, CLOSING]),
        ([CLOSING], [PRICE, CLOSING], [CLOSING]),  # cropped
        ([CLOSING], [CLOSING], [FIXED, CLOSING]),  # dropped by the site
        ([PRICE], [PRICE], [FIXED]),
    ],
)
def test_a_correction_goes_only_with_a_crop(now, on_page, merged):
    assert merge(f"{PRICE}\n\n{CLOSING}", f"{FIXED}\n\n{CLOSING}", "\n\n".join(now), on_page) == "\n\n".join(merged)


def test_a_text_that_was_written_anew_takes_nothing_from_the_page():
    assert merge(PRICE, "My summary.", f"{PRICE}\n\n{CLOSING}") == "My summary."


def test_lists_quotes_tables_and_code_keep_their_shape():
    now = PAGE.replace("- one\n", "").replace("| 1 | 2 |", "| 1 | 2 |\n| 3 | 4 |")
    assert merge(PAGE, PAGE.replace("Ferry", "Ferries"), now) == now.replace("Ferry", "Ferries")
    assert as_text(PAGE) == "Ferry\n\n- one\n- two\n  - inner\n\nNote\n\nMore\n\na | b\n1 | 2\n\nx\n\ny"


@pytest.mark.parametrize("seed", range(20))
def test_any_crop_of_any_corrections_is_the_corrected_crop(seed):
    chance = random.Random(seed)
    blocks = [" ".join(f"w{chance.randrange(10**6)}" for _ in range(8)) for _ in range(12)]
    corrected = [block + " indeed" * chance.randrange(2) for block in blocks]
    before, after = (sorted(chance.sample(range(12), 9)) for _ in range(2))
    basis, written, now = (
        "\n\n".join(texts[at] for at in places)
        for texts, places in ((blocks, before), (corrected, before), (blocks, after))
    )
    assert merge(basis, written, now, blocks).split("\n\n") == [
        (corrected if at in before else blocks)[at] for at in after
    ]
