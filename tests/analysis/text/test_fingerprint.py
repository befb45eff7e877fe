import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicspider.analysis.text.fingerprint import fingerprint, is_near_duplicate


def prose(key, paragraphs=5):
    chance = random.Random(key)
    lines = [["".join(chance.choices("abcdefghiklmnoprstu", k=5)) for _ in range(60)] for _ in range(paragraphs)]
    return "\n\n".join(" ".join(line) + "." for line in lines)


def chinese(key, paragraphs=5):
    chance = random.Random(key)
    lines = ("".join(chr(chance.randrange(0x4E00, 0x5E00)) for _ in range(90)) for _ in range(paragraphs))
    return "。\n\n".join(lines)


STORY, TERMS, ZH = prose("story"), prose("terms", 15), chinese("story")
COPIES = {
    "correction": ("Storm", STORY, "Storm", f"{STORY}\n\nThis story was corrected on Tuesday."),
    "one word": ("Storm", STORY, "Storm", STORY.replace(STORY.split()[90], "amended")),
    "print view": ("Storm", f"Storm\n\n{STORY}", "Storm - Print version", STORY),
    "other paragraphs": ("Storm", STORY, "Storm", STORY.replace("\n\n", " ")),
    "new headline": ("Storm hits coast", STORY, "Boats lost", f"{STORY}\n\nReprinted with permission."),
    "calendar": ("Events", f"{STORY}\n\nNo events in 2020.", "Events", f"{STORY}\n\nNo events in 2021."),
    "chinese": ("港口", f"{ZH}\n\n责任编辑：张三", "港口", f"{ZH.replace(ZH[40:42], '修改')}"),
}
DIFFERENT = {
    "follow-up": ("Storm", STORY, "Storm", f"{prose('story', 2)}\n\n{prose('new', 3)}"),
    "longer": ("Storm", TERMS, "Storm", f"{TERMS}\n\n{prose('more', 2)}"),
    "sibling titles": ("Shirt, red", TERMS, "Shirt, blue", TERMS),
    "model and variant": ("Phone 15", TERMS, "Phone 15 Pro", TERMS),
    "own lines": ("Oak table", f"{TERMS}\n\nSeats six.", "Steel lamp", f"{TERMS}\n\nTakes one bulb."),
    "headings": ("Shop", f"Oak table\n\n{TERMS}", "Shop", f"Steel lamp\n\n{TERMS}"),
    "descriptions": ("Shop", f"{TERMS}\n\n{prose('a', 1)}", "Shop", f"{TERMS}\n\n{prose('b', 1)}"),
    "product codes": ("Robot", f"{TERMS}\n\nJ755020", "Robot", f"{TERMS}\n\nJ755030"),
    "prices": ("Robot", f"{TERMS}\n\nNow $299", "Robot", f"{TERMS}\n\nNow $349"),
    "names": (None, f"{TERMS} The Heron boils. A Heron lasts.", None, f"{TERMS} The Swift boils. A Swift lasts."),
    "table": ("Tides", f"{TERMS}\nMon | 4\nTue | 5\nWed | 6", "Tides", f"{TERMS}\nMon | 7\nTue | 8\nWed | 9"),
    "chinese products": ("红色水壶", f"{ZH}\n\n容量两升", "蓝色水壶", f"{ZH}\n\n容量三升"),
}


@pytest.mark.parametrize("name", COPIES)
def test_copies_share_a_band_and_are_confirmed(name):
    title_a, a, title_b, b = COPIES[name]
    assert set(fingerprint(a).bands) & set(fingerprint(b).bands)
    assert is_near_duplicate(title_a, a, title_b, b) and is_near_duplicate(title_b, b, title_a, a)


@pytest.mark.parametrize("name", DIFFERENT)
def test_pages_with_content_of_their_own_stay(name):
    title_a, a, title_b, b = DIFFERENT[name]
    assert not is_near_duplicate(title_a, a, title_b, b) and not is_near_duplicate(title_b, b, title_a, a)


def test_unrelated_texts_share_no_band():
    bands = [band for key in range(300) for band in fingerprint(prose(key, 1)).bands]
    assert len(set(bands)) == len(bands) > 300


def test_digest_ignores_case_width_and_spacing_only():
    assert fingerprint("Ｃ++  is\nFAST").digest == fingerprint("c++ is fast").digest != fingerprint("c# is fast").digest


def test_every_process_computes_the_same():
    code = f"from topicspider.analysis.text.fingerprint import fingerprint; print(fingerprint({STORY!r}))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == str(fingerprint(STORY))


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_any_text_fits_the_store_and_repeats_itself(title, text):
    assert all(-(2**63) <= band < 2**63 for band in fingerprint(text).bands)
    assert is_near_duplicate(title, text, title, text)
