"""Apply a matcher to single lines and to runs of adjacent lines, because signs split numbers and names."""

from collections.abc import Iterator, Sequence

import numpy as np

from texterase_gui.detection.matchers.patterns import Span, TextMatcher, has_overlap
from texterase_gui.detection.ocr.results import Suggestion, TextLine
from texterase_gui.marks.mark import Mark

_SAME_ROW_SEPARATOR, _NEXT_ROW_SEPARATOR = " ", "\n"
_MAX_LINE_COUNTS = {_SAME_ROW_SEPARATOR: 4, _NEXT_ROW_SEPARATOR: 3}


def match_lines(
    lines: Sequence[TextLine], matcher: TextMatcher, kind: str, join_lines: bool = True
) -> list[Suggestion]:
    """Return one suggestion per match and line. With `join_lines`, a match may span adjacent lines."""
    lines = [line for line in lines if line.text]
    spans_by_line = {line: list(matcher(line.text)) for line in lines}
    for adjacent_lines, separator in _iter_adjacent_lines(lines) if join_lines else ():
        offsets = np.cumsum([0, *(len(line.text) + 1 for line in adjacent_lines)]).tolist()
        for start, end in matcher(separator.join(line.text for line in adjacent_lines)):
            for line, offset in zip(adjacent_lines, offsets, strict=False):
                local_start, local_end = max(start - offset, 0), min(end - offset, len(line.text))
                if local_start < local_end:
                    spans_by_line[line] = _merge_span(spans_by_line[line], (local_start, local_end))
    return [
        Suggestion(Mark.polygon(line.compute_span_outline(start, end), kind), line.text[start:end])
        for line, spans in spans_by_line.items()
        for start, end in sorted(spans)
    ]


def _merge_span(spans: list[Span], new_span: Span) -> list[Span]:
    """Return `spans` with `new_span` added and merged with every span that it overlaps."""
    overlapping_spans = [new_span, *(span for span in spans if has_overlap(span, new_span))]
    merged_span = min(start for start, _ in overlapping_spans), max(end for _, end in overlapping_spans)
    return [*(span for span in spans if span not in overlapping_spans), merged_span]


def _iter_adjacent_lines(lines: list[TextLine]) -> Iterator[tuple[list[TextLine], str]]:
    """Yield each run of two or more adjacent lines in reading order, with the separator that joins their text."""
    if len(lines) < 2:
        return
    for separator, successors in _find_successors(lines).items():
        for first_index in successors:
            indices = [first_index]
            while indices[-1] in successors and len(indices) < _MAX_LINE_COUNTS[separator]:
                indices.append(successors[indices[-1]])
                yield [lines[index] for index in indices], separator


def _find_successors(lines: list[TextLine]) -> dict[str, dict[int, int]]:
    """For each separator, map a line's index to that of the nearest line after it in its row, or in the next row."""
    heights = np.array([line.height for line in lines])
    starts, ends = (np.array([(line.top[index] + line.bottom[index]) / 2 for line in lines]) for index in (0, -1))
    lengths = np.linalg.norm(ends - starts, axis=1) + 1e-6
    directions = (ends - starts) / lengths[:, None]
    successors: dict[str, dict[int, int]] = {_SAME_ROW_SEPARATOR: {}, _NEXT_ROW_SEPARATOR: {}}
    for index, (height, direction) in enumerate(zip(heights, directions, strict=True)):
        is_similar = (directions @ direction > 0.85) & (np.abs(np.log(heights / height)) < 0.6)
        # Offsets are in this line's coordinate frame, in units of its height: end to start, and center to center.
        axes = np.array([direction, (-direction[1], direction[0])]).T
        gap_x, gap_y = ((starts - ends[index]) @ axes).T / height
        center_x, center_y = ((starts + ends - starts[index] - ends[index]) / 2 @ axes).T / height
        is_in_same_row = is_similar & (gap_x > -0.8) & (gap_x < 1.2) & (np.abs(gap_y) < 0.45) & (center_x > 0.5)
        is_aligned = np.abs(center_x) * height < np.maximum(lengths, lengths[index]) / 2
        is_in_next_row = is_similar & (center_y > 0.5) & (center_y < 1.5) & is_aligned
        for separator, is_candidate, distances in (
            (_SAME_ROW_SEPARATOR, is_in_same_row, gap_x),
            (_NEXT_ROW_SEPARATOR, is_in_next_row, center_y),
        ):
            if is_candidate.any():
                successors[separator][index] = int(np.where(is_candidate, distances, np.inf).argmin())
    return successors
