"""A page's tree of boxes as arrays, so that a question about every block's ancestors takes a few numpy calls."""

from string import digits

import numpy as np

from topicspider.analysis.body.classifier.names import HIDDEN, Label, Names, label_of
from topicspider.analysis.html.blocks import Block, Box, Layout

_ENCLOSING = (
    "article", "main", "nav", "header", "footer", "aside", "form", "figure", "table", "li", "dl", "blockquote",
    "noscript", "details", "section", "button", HIDDEN,
)  # fmt: skip
REMARKS = "[remarks]"  # what readers wrote, and what else the site offers them
_FLAG = {name: 1 << bit for bit, name in enumerate((*_ENCLOSING, REMARKS, "tr", "ul", "ol"))}
_LONGEST_ENTRY = 200  # characters
_REMARK_NAMES = frozenset({"comment", "comments", "related", "share", "newsletter", "ad", "ads"})


class BoxTree:
    """Box `i` holds the blocks `start[i]:end[i]`; box 0 is the root, and its own parent."""

    def __init__(self, layout: Layout) -> None:
        labels: dict[Label, int] = {("html", ""): 0}
        paths: dict[tuple[int, str, str], int] = {}
        boxes, blocks = layout.boxes, layout.blocks
        parents, box_paths, box_labels = [0], [0], [0]
        openers = [block.opener for block in blocks]
        menu_end = 0
        for box in boxes[1:]:
            parent, tag, attributes = box.parent.index if box.parent else 0, box.tag, box.attributes
            if box.start < menu_end or not attributes:  # the names inside a menu are many, and tell nothing more
                step, label = (box_paths[parent], tag, ""), (tag, "")
            else:
                names = attributes.get("class")
                step = box_paths[parent], tag, names.partition(" ")[0].rstrip(digits) if names else ""
                label = label_of(tag, attributes)
            if box.in_menu and box.start >= menu_end and _is_plain_menu(box, blocks):
                menu_end = box.end
                openers[box.start : menu_end] = [(name, "") for name, _ in openers[box.start : menu_end]]
            parents.append(parent)
            box_paths.append(paths.get(step) or paths.setdefault(step, len(paths) + 1))
            box_labels.append(labels.get(label) or labels.setdefault(label, len(labels)))
        box_path, self.parent, self.label = np.array(box_paths), np.array(parents), np.array(box_labels)
        self.start, self.end = np.array([box.start for box in boxes]), np.array([box.end for box in boxes])
        self.box = np.array([block.box.index for block in blocks])
        self.opener = np.array([labels.setdefault(opener, len(labels)) for opener in openers])
        self.path = box_path[self.box]  # equal for blocks that the same template set
        self.twins = np.bincount(box_path)[box_path]  # many for cards, comments and posts
        self.names = Names(list(labels))

        hidden, remarks = _FLAG[HIDDEN], _FLAG[REMARKS]
        flags = [
            _FLAG.get(tag, 0)
            | (hidden if HIDDEN in names else 0)
            | (0 if _REMARK_NAMES.isdisjoint(tokens) else remarks)
            for (tag, names), tokens in zip(labels, self.names.by_label, strict=True)
        ]
        self._own_flags = self._flags = np.array(flags, np.int32)[self.label]
        self.depth = np.minimum(np.arange(len(boxes)), 1)
        # Each step doubles the distance to the ancestor, so a few steps cover any depth.
        self._ancestors = [self.parent]
        while (ancestor := self._ancestors[-1]).any():
            self._flags = self._flags | self._flags[ancestor]
            self.depth = self.depth + self.depth[ancestor]
            self._ancestors.append(ancestor[ancestor])

        # Wrappers that add no text are passed over.
        held = self.end - self.start
        self.groups = [self.nearest(held > 1)]
        is_outermost = held[self.parent] > held
        wider = self.parent[self._nearest_to_boxes(is_outermost)]
        for _ in range(2):
            self.groups.append(wider[self.groups[-1]])

    def enclosures(self) -> np.ndarray:
        """A row for each kind of enclosing element, which is 1 for the blocks inside one."""
        return self._flags[self.box] & (1 << np.arange(len(_ENCLOSING), dtype=np.int32))[:, None] > 0

    def bears(self, names: tuple[str, ...]) -> np.ndarray:
        """Whether each box is one of these elements, or HIDDEN, or REMARKS."""
        return self._own_flags & sum(_FLAG[name] for name in names) > 0

    def within(self, names: tuple[str, ...], below: int = 0) -> np.ndarray:
        """Whether each block is in a box that bears one of the names, and that begins inside the box `below`."""
        return self.above(self.bears(names) & (np.arange(len(self.parent)) > below)) > 0

    def inside(self, block_values: np.ndarray) -> np.ndarray:
        """For each box, the sum over its blocks."""
        running = np.zeros(len(block_values) + 1)
        np.add.accumulate(block_values, dtype=float, out=running[1:])
        return running[self.end] - running[self.start]

    def above(self, box_values: np.ndarray) -> np.ndarray:
        """For each block, the sum over the boxes that hold it."""
        length = len(self.box) + 1
        steps = np.bincount(self.start, box_values, length) - np.bincount(self.end, box_values, length)
        return steps[:-1].cumsum()

    def highest_above(self, box_values: np.ndarray) -> np.ndarray:
        """For each block, the greatest value among the boxes that hold it."""
        for ancestor in self._ancestors:
            box_values = np.maximum(box_values, box_values[ancestor])
        return box_values[self.box]

    def nearest(self, wanted: np.ndarray) -> np.ndarray:
        """For each block, the innermost of the wanted boxes that holds it, else the root."""
        return self._nearest_to_boxes(wanted)[self.box]

    def _nearest_to_boxes(self, wanted: np.ndarray) -> np.ndarray:
        found = np.where(wanted, np.arange(len(wanted)), self.parent)
        for _ in self._ancestors:
            found = found[found]
        return found


def _is_plain_menu(box: Box, blocks: list[Block]) -> bool:
    """Whether the box begins a menu that has only short lines. Some pages call what holds their text a sidebar."""
    if box.parent is None or box.parent.in_menu:
        return False
    return all(len(block.text) < _LONGEST_ENTRY for block in blocks[box.start : box.end])
