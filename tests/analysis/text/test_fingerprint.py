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
    "dated correction": ("Storm", STORY, "Storm", f"{STORY}\n\nCorrected on 3 May 2026."),
    "correction": ("Storm", STORY, "Storm", f"{STORY}\n\nThis story was corrected on Tuesday."),
    "credit": ("Storm", STORY, "Storm", f"{STORY}\n\nReprinted with permission."),
    "case and quotes": ("Storm", f"{STORY} It's over.", "STORM", f"{STORY}  it’s over."),
    "counter": ("Storm", f"By Ann | 1,204 views\n{STORY}", "Storm", f"By Ann | 1,377 views\n{STORY}"),
    "counter in one": ("Storm", f"Views: 12\n{STORY}", "Storm", STORY),
    "clock": ("Storm", f"{STORY}\nPrinted on 3 May 2026, 10:15", "Storm", f"{STORY}\nPrinted on 4 June 2026, 08:01"),
    "chinese counters": ("港口", f"3天前 点击：12次来源：本站\n{ZH}", "港口", f"4天前 点击：345次来源：本站\n{ZH}"),
    "request id": ("Storm", f"{STORY}\nRequest 7f3a12c9", "Storm", f"{STORY}\nRequest 01bb4e77"),
    "print view": ("Storm", f"Storm\n\n{STORY}", "Storm - Print version", STORY),
    "other paragraphs": ("Storm", STORY, "Storm", STORY.replace("\n\n", " ")),
    "chinese": ("港口", f"阅读：12\n{ZH}\n\n责任编辑：张三", "港口", f"阅读：345\n{ZH}"),
}
FACTS = [
    ("The plan was approved.", "The plan was refused."),
    ("Price: 199 EUR", "Price: 299 EUR"),
    ("Change: -3.5%", "Change: +3.5%"),
    ("Change: -3.5%", "Change: 3.5%"),
    ("x < 1", "x > 1"),
    ("1.50 m", "15.0 m"),
    ("Departs 10:15", "Departs 11:15"),
    ("The bill drew 12 comments", "The bill drew 14 comments"),
    ("Photo: Ann Lee", "Photo: Bo Chan"),
    ("代表团访问3个国家", "代表团访问5个国家"),
    ("会议于3天前举行", "会议于5天前举行"),
    ("Printed 1850", "Printed 1902"),
    ("Generated: 450.5", "Generated: 460.5"),
    ("Request 1234", "Request 5678"),
    ("About 10² m", "About 102 m"),
    ("", "Credits: 6"),
    ("", "Sold out"),
    ("", "Corrected on Tuesday, the chart shows 3 m."),
    ("", "The harbour master corrected the chart."),
    ("1. Hull\n2. Cork", "1. Cork\n2. Hull"),
    tuple("\n".join(f"Film {n} | {n + more} views" for n in range(9)) for more in (10, 20)),
]
DIFFERENT = {f"{a} or {b}": ("Notice", f"{TERMS}\n\n{a}", "Notice", f"{TERMS}\n\n{b}") for a, b in FACTS} | {
    "one word": ("Storm", STORY, "Storm", STORY.replace(STORY.split()[90], "amended")),
    "new headline": ("Storm hits coast", STORY, "Boats lost", STORY),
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
