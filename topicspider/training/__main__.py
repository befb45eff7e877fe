"""Retrains the block classifier. The same data and library versions give the same model."""

import argparse
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from topicspider.analysis.body.classifier.model import MODEL_FILE
from topicspider.errors import UserError
from topicspider.training.corpus import read_pages
from topicspider.training.fitting import fit_model, make_examples


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m topicspider.training", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with wcxb/ and chinese/, as docs/architecture.md describes")
    shipped = Path(__file__).parent.parent / "analysis/body/classifier" / MODEL_FILE
    parser.add_argument("--out", type=Path, default=shipped, help="the file to write (default: the package's model)")
    arguments = parser.parse_args()
    if not arguments.out.parent.is_dir():
        raise UserError(f"no folder {arguments.out.parent} to write the model in")
    examples = make_examples(read_pages(arguments.data))
    with threadpool_limits(1):  # the order of a sum depends on the number of threads
        fit_model(examples).save(arguments.out)
    pages = sum(not example.is_made_up for example in examples)
    print(f"Learned from {pages:,} pages and wrote {arguments.out} ({arguments.out.stat().st_size / 1e6:.1f} MB).")


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(f"Error: {error}")
