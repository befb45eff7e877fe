import json
import lzma
import subprocess
import sys

from tests.support import ROOT, prose
from topicspider.analysis.body.classifier.model import Model
from topicspider.analysis.body.main_text import find_body
from topicspider.analysis.html.document import Document
from topicspider.training.labels import shares_in_truth


def train(*words):
    command = [sys.executable, "-m", "topicspider.training", *map(str, words)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def record(number):
    """The labels want what the shipped model would not: the margin, and not the article."""
    margin, article = prose(number, 8), prose(-number - 1, 8)
    html = f'<nav><a href="/">Home</a></nav><article>{article}</article><div class="margin">{margin}</div>'
    return {"url": f"http://site{number}.org/", "kind": "article", "html": html, "text": Document(margin).text}


def test_training_learns_the_labels_and_can_be_repeated(tmp_path):
    for name, numbers in (("wcxb", range(200)), ("chinese", range(200, 205))):
        (tmp_path / name).mkdir()
        lines = "\n".join(json.dumps(record(number)) for number in numbers)
        (tmp_path / name / "pages.jsonl.xz").write_bytes(lzma.compress(lines.encode(), preset=0))
    first, second = tmp_path / "first.npz", tmp_path / "second.npz"
    for out in (first, second):
        done = train(tmp_path, "--out", out)
        assert done.returncode == 0, done.stderr
    assert first.read_bytes() == second.read_bytes()
    unseen = record(999)
    body = find_body(Document(unseen["html"]), Model.load(first.read_bytes()))
    assert body.text.split() == unseen["text"].split()


def test_missing_data_is_named(tmp_path):
    done = train(tmp_path, "--out", tmp_path / "model.npz")
    assert (done.returncode, done.stderr.strip()) == (1, f"Error: no *.jsonl.xz files in {tmp_path / 'wcxb'}")


def test_labels_go_to_one_copy_of_a_passage_and_to_the_nearest_short_line():
    blocks = [
        "Tides",
        "Menu",
        "Shop",
        "The tide turns at noon.",
        "Tides",
        "It is high at six.",
        "The tide turns at noon.",
    ]
    shares = shares_in_truth(blocks, "The tide turns at noon.\nTides\nIt is high at six.")
    assert shares.tolist() == [0, 0, 0, 1, 1, 1, 0]
